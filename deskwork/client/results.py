"""Results as they come over the wire."""

from typing import Any

from deskwork.core import Observation, StepResult
from deskwork.families import BUILT_IN


def read_result(payload: dict[str, Any]) -> StepResult:
    """A result from the wire, with the observation as its family's own type."""
    seen = payload["observation"]
    name = seen.get("family")
    model = BUILT_IN.family(name).observation if name in BUILT_IN else Observation
    return StepResult.model_validate({**payload, "observation": model.model_validate(seen)})
