"""The installed version, apart because reading it is slow."""

from importlib.metadata import version

__version__ = version("openenv-deskwork")
