"""`uvicorn server.app:app`, the entry point that OpenEnv's tools look for."""

from deskwork.app import create_app
from deskwork.cli import serve

app = create_app()


def main() -> None:
    serve.main()


if __name__ == "__main__":
    main()
