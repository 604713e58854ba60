"""A review's marks, wherever an episode's layers are shown."""

from deskwork.core import Layer
from deskwork.store import EpisodeRecord
from deskwork.store.records import StepRecord


def layers_at(record: EpisodeRecord, step: StepRecord) -> list[Layer]:
    """The recorded layers. Those that waited for a person say what the person gave."""
    marks = record.review.marks if record.review else {}
    return [
        layer.model_copy(
            update={"reason": f"A person marked this {marks[layer.name]:g} of 1, for the review."}
        )
        if layer.name in marks
        else layer
        for layer in step.layers
    ]
