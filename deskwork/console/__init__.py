"""The Gradio console at `/web`."""

from deskwork.console.mount import mount_console

__all__ = ["mount_console"]
