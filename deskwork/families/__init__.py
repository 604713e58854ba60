"""The built-in families. Each is imported when it is first used."""

from functools import cache, partial
from importlib import import_module
from typing import Any

from deskwork.core import Catalog, Family
from deskwork.lazy import lazy_exports

_CLASSES = {
    "supply_chain": "SupplyChain",
    "policy": "Policy",
    "cards": "Cards",
    "case_law": "CaseLaw",
}


@cache
def _load(name: str) -> Family[Any, Any]:
    family: Family[Any, Any] = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])()
    return family


LOADERS = {name: partial(_load, name) for name in _CLASSES}
BUILT_IN = Catalog((), LOADERS)

__getattr__ = lazy_exports(__name__, {kind: name for name, kind in _CLASSES.items()})
