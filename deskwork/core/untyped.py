"""Arguments that a dialect writes as bare text, and the types that a tool's schema gives them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from deskwork.core.dialects import Tags
from deskwork.core.literals import CutShortError, LiteralReader

Schema = Mapping[str, Any]

_ELEMENT = re.compile(r"<([\w.-]{1,200}+)>")
_GEMMA_QUOTE = re.compile(r'<\|"\|>|<escape>')
# With its quote tokens stripped, only the missing space tells Gemma's commas from those of prose.
_GEMMA_FIELD = re.compile(r"""(?![\["'{])(?:[^,}]++|,(?![\w-]{1,200}+:))*+""")
_GEMMA_ITEM = re.compile(r"""(?![\["'{])(?:[^,\]]++|,(?= ))*+""")


def read_tagged(reader: LiteralReader, tags: Tags) -> Any:
    """A call's arguments, up to its closing tag. Without that tag, more might have followed."""
    key, value_end, call_end = _compiled(tags)
    arguments = {}
    while not reader.match(call_end):
        reader.count()
        if name := reader.match(key):
            arguments[name[1]] = reader.until(value_end).removeprefix("\n").removesuffix("\n")
        elif name := reader.match(_ELEMENT):
            arguments[name[1]] = _element(reader, name[1], 1)
        else:
            raise reader.expected("an argument or the end of the call")
    return arguments


def read_elements(reader: LiteralReader, name: str, depth: int = 0) -> Any:
    """`<key>value</key>` elements up to `</name>`. Those named `item` make a list."""
    children = []
    while not reader.skip(f"</{name}>"):
        reader.count(depth)
        if not (child := reader.match(_ELEMENT)):
            raise reader.expected(f"an argument or </{name}>")
        children.append((child[1], _element(reader, child[1], depth + 1)))
    if depth and {key for key, _ in children} == {"item"}:
        return [value for _, value in children]
    return dict(children)


def read_gemma(reader: LiteralReader, depth: int = 0, bare: re.Pattern[str] = _GEMMA_FIELD) -> Any:
    """Gemma's JSON: bare keys, and strings between quote tokens, with no escapes."""
    reader.count(depth)
    if reader.match(_GEMMA_QUOTE):
        return reader.until(_GEMMA_QUOTE)
    if reader.skip("{"):
        return {_gemma_key(reader): read_gemma(reader, depth + 1) for _ in reader.items("}")}
    if reader.skip("["):
        return [read_gemma(reader, depth + 1, _GEMMA_ITEM) for _ in reader.items("]")]
    return text[0].strip() if (text := reader.match(bare)) else reader.value(depth)


def typed(value: Any, schema: Schema, root: Schema, reader: LiteralReader) -> Any:
    """`value` with its text decoded wherever `schema` asks for something other than a string."""
    options = list(_options(schema, root))
    if isinstance(value, dict):
        shape = next((option for option in options if option.get("type") == "object"), {})
        others = shape.get("additionalProperties")
        known, rest = shape.get("properties", {}), others if isinstance(others, dict) else {}
        return {key: typed(item, known.get(key, rest), root, reader) for key, item in value.items()}
    if isinstance(value, list):
        items: Schema = next((option["items"] for option in options if "items" in option), {})
        return [typed(item, items, root, reader) for item in value]
    kinds = {option.get("type") for option in options}
    if not isinstance(value, str) or kinds == {"string"}:
        return value
    if not value and "string" not in kinds and kinds & {"array", "object"}:
        return [] if "array" in kinds else {}
    decoded = reader.decode(value)
    return decoded if "string" not in kinds or kinds & _kinds_of(decoded) else value


def _kinds_of(value: Any) -> set[str]:
    if type(value) is int:
        return {"integer", "number"}
    names = {type(None): "null", bool: "boolean", float: "number", list: "array", dict: "object"}
    return {names[type(value)]} if type(value) in names else set()


def _options(schema: Schema, root: Schema) -> Iterator[Schema]:
    if "$ref" in schema:
        yield from _options(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        for choice in choices:
            yield from _options(choice, root)
    else:
        yield schema


def _element(reader: LiteralReader, name: str, depth: int) -> Any:
    start = reader.position
    nested = reader.match(_ELEMENT)
    reader.position = start
    if nested:
        return read_elements(reader, name, depth)
    end = reader.text.find(f"</{name}>", start)
    if end < 0:
        raise CutShortError
    reader.position = end + len(f"</{name}>")
    return reader.text[start:end].strip()


def _gemma_key(reader: LiteralReader) -> str:
    key = reader.until(_GEMMA_QUOTE) if reader.match(_GEMMA_QUOTE) else str(reader.scalar())
    if not reader.skip(":"):
        raise reader.expected("a colon")
    return key


@cache
def _compiled(tags: Tags) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    # Models leave a value's closing tag out, and the next tag then ends it.
    value_end = f"(?=<)(?:{tags.value_end}|(?={tags.key}|{tags.call_end}))"
    return re.compile(tags.key), re.compile(value_end), re.compile(tags.call_end)
