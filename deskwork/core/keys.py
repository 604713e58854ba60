"""The keys that `reset` takes."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.limits import MAX_KEYS
from deskwork.core.names import explain

Split = Literal["train", "validation", "test"]
RewardMode = Literal["progress", "delta"]


class ResetKeys(BaseModel):
    """What a caller asks for. Every key is optional, and null means left out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    task_id: str = Field("0", description="`family/task`, or the bare task if unambiguous.")
    seed: int | None = Field(None, ge=0, lt=2**64, description="Varies a generated task.")
    split: Split = Field("train", description="Splits hold disjoint instances.")
    data: str | None = Field(None, max_length=255, description="The name of an imported data pack.")
    level: int = Field(DEFAULT_LEVEL, ge=1, le=5, description="How hard the instance is.")
    reward_mode: RewardMode | None = Field(None, description="Sum rewards only under `delta`.")
    episode_id: str | None = Field(None, max_length=255, description="Your label, echoed back.")

    @field_validator("task_id", mode="before", json_schema_input_type=str | int)
    @classmethod
    def _number_as_name(cls, value: object) -> object:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return str(value) if type(value) is int else value

    @field_validator("seed", "level", mode="before")
    @classmethod
    def _no_boolean(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("should be a whole number")
        return value

    @classmethod
    def read(cls, keys: Mapping[str, Any]) -> Self:
        """Validate a caller's keys, or raise an error that names the nearest valid ones."""
        if len(keys) > MAX_KEYS:
            raise InvalidRequestError(
                f"A reset has more than {MAX_KEYS} keys. Valid: {', '.join(cls.model_fields)}."
            )
        given = {
            key: value
            for key, value in keys.items()
            if value is not None or key not in cls.model_fields
        }
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InvalidRequestError(explain(error, cls.model_fields, "reset key")) from None
