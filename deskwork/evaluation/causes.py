"""Why an episode was not solved, in a few words that many episodes share."""

from deskwork.core import Layer
from deskwork.evaluation.results import EpisodeResult, Step

SOLVED = "solved"
FAILED = "failed"
CUT_OFF, UNREADABLE, REFUSED = "cut off", "unreadable", "refused"

MEANINGS = {
    FAILED: "The endpoint, the server or the grader failed. These are in no mean.",
    CUT_OFF: "A reply reached the limit on its tokens. Raise --max-tokens.",
    UNREADABLE: "No action could be read from a reply.",
    REFUSED: "An action was read, and the task refused it.",
}


def cause_of(result: EpisodeResult) -> str:
    """A slip is the cause if the episode ended on it, or half of its steps were slips."""
    if result.status == "failed":
        return FAILED
    if result.success:
        return SOLVED
    slips = [slip for step in result.steps if (slip := _slip(step))]
    if slips and (_slip(result.steps[-1]) or 2 * len(slips) >= len(result.steps)):
        return max(reversed(slips), key=slips.count)
    layer = layer_that_lost_most(result)
    return f"lost most on {layer.name}" if layer else "not solved"


def layer_that_lost_most(result: EpisodeResult) -> Layer | None:
    return max(result.layers, key=lambda layer: layer.max - layer.value, default=None)


def _slip(step: Step) -> str | None:
    if step.cut_off:
        return CUT_OFF
    if step.malformed:
        return UNREADABLE
    return REFUSED if step.error else None
