"""The public types, for `from models import DeskworkAction` in a checkout."""

from deskwork.models import *  # noqa: F403
