"""Play tasks with a language model: `python inference.py [TASK...]`. See docs/inference.md."""

from deskwork.cli.inference import main

if __name__ == "__main__":
    main()
