"""Case law: five verifiable tasks, made from a corpus of court opinions."""

from typing import TYPE_CHECKING

from deskwork.lazy import lazy_exports

if TYPE_CHECKING:
    from deskwork.families.case_law.actions import CaseLawAction
    from deskwork.families.case_law.family import CaseLaw
    from deskwork.families.case_law.view import CaseLawView
else:
    __getattr__ = lazy_exports(
        __name__, {"CaseLawAction": "actions", "CaseLaw": "family", "CaseLawView": "view"}
    )

__all__ = ["CaseLaw", "CaseLawAction", "CaseLawView"]
