"""Sparing a CPU needless work in the projection onto the vocabulary."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import trl
from trl.trainer import utils


def project_in_one_product(model: Any) -> None:
    """Given a slice of the hidden states, torch copies the whole matrix for each row."""
    head = model.get_output_embeddings()
    head.register_forward_pre_hook(lambda _, inputs: tuple(each.contiguous() for each in inputs))


@contextmanager
def scoring_replies_only() -> Iterator[None]:
    """Without Triton, TRL 1.20 projects every token onto the vocabulary, the prompt's too.

    That keeps shapes fixed for accelerators that compile, and is most of a CPU's work. In that
    module and version the private switch decides nothing else, so other versions are left alone.
    """
    if not trl.__version__.startswith("1.20.") or not hasattr(utils, "_use_triton"):
        yield
        return
    own = utils._use_triton
    utils._use_triton = lambda device: device.type == "cpu" or own(device)
    try:
        yield
    finally:
        utils._use_triton = own
