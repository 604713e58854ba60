"""Deskwork: desk jobs for language models, where the reward comes from what the answer does."""

import sys
from typing import TYPE_CHECKING

from deskwork.compat import OldPaths
from deskwork.lazy import lazy_exports

if TYPE_CHECKING:
    from deskwork.about import __version__ as __version__
    from deskwork.core import Episode, Family, Score
    from deskwork.core.errors import DeskworkError
    from deskwork.families.supply_chain import generate_task
    from deskwork.launcher import make
    from deskwork.one_reply import OneReply, Reward
    from deskwork.plugins import register
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "Episode": "core",
            "Family": "core",
            "Score": "core",
            "DeskworkError": "core.errors",
            "generate_task": "families.supply_chain",
            "__version__": "about",
            "make": "launcher",
            "OneReply": "one_reply",
            "Reward": "one_reply",
            "register": "plugins",
        },
    )

__all__ = [
    "DeskworkError",
    "Episode",
    "Family",
    "OneReply",
    "Reward",
    "Score",
    "generate_task",
    "make",
    "register",
]

sys.meta_path.append(OldPaths())
