"""JSON and YAML files that are read whole. A repeated key is refused: one value would be lost."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote

_TRUTHS = {"yes": True, "on": True, "no": False, "off": False}


def parse_document(path: Path, text: str) -> Any:
    try:
        if path.suffix.lower() == ".json":
            return json.loads(text, object_pairs_hook=_without_repeats)
        loader = YAML(typ="safe", pure=True)
        loader.Constructor = _Constructor
        return loader.load(text)
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}: it is not JSON ({error.msg})"
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = f"line {mark.line + 1}: it is not plain YAML ({error.problem or error.context})"
    except RecursionError:
        cause = "it is nested too deeply"
    # A tag that does not fit its value, such as `!!bool maybe`, raises nearly anything.
    except (YAMLError, ValueError, LookupError, TypeError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
    raise InvalidRequestError(f"{path}: {cause}.")


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {quote(key)} stands twice in one object")
    return dict(pairs)


class _Constructor(SafeConstructor):
    def construct_yaml_str(self, node: Any) -> Any:
        """YAML 1.2 dropped the bare `yes` and `no`, which people still write."""
        text = self.construct_scalar(node)
        return text if node.style else _TRUTHS.get(text.lower(), text)

    def flatten_mapping(self, node: Any) -> Any:
        """The library's own check is off in a mapping that has `<<`."""
        seen = set()
        for key, _ in () if node.merge else node.value:
            if (name := key.value if isinstance(key.value, str) else id(key)) in seen:
                line = key.start_mark.line + 1
                raise ValueError(f"line {line}: the key {quote(name)} stands twice")
            seen.add(name)
        return super().flatten_mapping(node)


_Constructor.add_constructor("tag:yaml.org,2002:str", _Constructor.construct_yaml_str)
