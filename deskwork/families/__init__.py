"""The built-in families."""

from deskwork.core import Catalog
from deskwork.families.cards import Cards
from deskwork.families.case_law import CaseLaw
from deskwork.families.policy import Policy
from deskwork.families.supply_chain import SupplyChain

BUILT_IN = Catalog([SupplyChain(), Policy(), Cards(), CaseLaw()])
