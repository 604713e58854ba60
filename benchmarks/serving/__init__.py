"""The server's speed and memory, for docs/scaling.md: `python -m benchmarks.serving --help`."""
