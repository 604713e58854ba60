"""What we use of eyecite, importable where its C++ diff library is not installed.

eyecite imports that library at once, but calls it only on HTML, which it never gets from us. The
library has no wheel for several platforms, so `pyproject.toml` tells uv to leave it out.
"""

import sys
from importlib.util import find_spec
from types import ModuleType

_DIFF = "fast_diff_match_patch"


def _no_diff(*texts: str, **options: object) -> None:
    raise ImportError("To read or annotate HTML with eyecite, install fast-diff-match-patch.")


if _DIFF not in sys.modules and find_spec(_DIFF) is None:
    sys.modules[_DIFF] = ModuleType(_DIFF)
    vars(sys.modules[_DIFF])["diff"] = _no_diff

from eyecite import get_citations as get_citations  # noqa: E402
from eyecite.models import FullCaseCitation as FullCaseCitation  # noqa: E402
