"""Check this environment before you submit it: `python validate.py [--url URL]`."""

from pathlib import Path

from deskwork.cli.validate import main

if __name__ == "__main__":
    main(Path(__file__).resolve().parent)
