"""Loading torch and TRL, which the default install does not have."""

import os
from importlib.util import find_spec

from deskwork.core.errors import InvalidRequestError
from deskwork.training.backend import Backend
from deskwork.training.config import ModelConfig


def load_backend(config: ModelConfig) -> Backend:
    """Under `accelerate launch`, this returns in the first process only."""
    if missing := [name for name in ("torch", "trl", "peft") if not find_spec(name)]:
        raise InvalidRequestError(
            f"Training needs {', '.join(missing)}. Install the train extra: "
            "`uv sync --extra train`, or `pip install 'openenv-deskwork[train]'`."
        )
    if config.load_in_4bit and not find_spec("bitsandbytes"):
        raise InvalidRequestError("--load-in-4bit needs bitsandbytes: `pip install bitsandbytes`.")
    # Huge pages: otherwise a CPU spends much of each update faulting fresh tensors in.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    from deskwork.training.lora.backend import LoraBackend

    backend = LoraBackend(config)
    if not backend.processes.is_first:
        backend.follow()
    return backend
