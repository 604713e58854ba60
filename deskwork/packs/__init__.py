"""Users' data on disk, as versioned packs under `DESKWORK_HOME`."""

from deskwork.packs.format import Manifest, Pack
from deskwork.packs.library import Packs
from deskwork.packs.readers import FileReaders
from deskwork.packs.workers import ProcessWorkers

__all__ = ["FileReaders", "Manifest", "Pack", "Packs", "ProcessWorkers"]
