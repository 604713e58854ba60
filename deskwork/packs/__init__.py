"""Users' data on disk, as versioned packs under `DESKWORK_HOME`."""

from deskwork.packs.format import Manifest, Pack
from deskwork.packs.library import Packs

__all__ = ["Manifest", "Pack", "Packs"]
