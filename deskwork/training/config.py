"""The settings of training: a model, and phases that each apply a method to some data."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, ValidationError

from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import Levels, read_levels
from deskwork.core.names import explain

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Precision = Literal["auto", "bfloat16", "float32"]

LIVE_SAMPLES = 1000
AUTO = "auto"


def _spelt_out(given: Levels) -> str | None:
    """One spelling for the same levels, since a resumed run compares its settings."""
    if given is None:
        return None
    return AUTO if given == AUTO else ",".join(map(str, read_levels(given)))


Level = Annotated[str | None, BeforeValidator(_spelt_out)]


def scoring_level(level: str | None, chosen: str | None) -> str | None:
    """The levels at which a model that trains at `level` is scored, unless they are `chosen`."""
    return chosen or ("1-3" if level == AUTO else level)


class Options(BaseModel):
    """An excluded field is stored nowhere, so it may change when a run is resumed."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """A value of None takes the default."""
        try:
            return cls.model_validate({k: v for k, v in given.items() if v is not None})
        except ValidationError as error:
            names = cls._names_beside(error.errors()[0]["loc"])
            raise InvalidRequestError(explain(error, names, "setting")) from None

    @classmethod
    def _names_beside(cls, place: tuple[int | str, ...]) -> list[str]:
        """The settings that are valid at a place, however deep it lies."""
        kind: type[Options] = cls
        for part in place[:-1]:
            if field := kind.model_fields.get(str(part)):
                hints: tuple[Any, ...] = (field.annotation, *get_args(field.annotation))
                kind = next((hint for hint in hints if hasattr(hint, "_names_beside")), kind)
        return [".".join(map(str, (*place[:-1], name))) for name in kind.model_fields]


class ModelConfig(Options):
    model: str = Field(min_length=1)
    """A Hub id, a model's folder, or the folder of a LoRA adapter to go on from."""
    lora_rank: PositiveInt = 16
    precision: Precision = "auto"
    load_in_4bit: bool = False
    max_tokens: PositiveInt = 512
    """Of one reply."""
    context_tokens: PositiveInt | None = None
    eval_batch_size: PositiveInt = Field(16, exclude=True)


class DataSource(Options):
    """Instances of `tasks` from the train split, or the rows of `dataset`."""

    tasks: tuple[str, ...] = ()
    level: Level = None
    instances: str | None = None
    """A profile, whose learnable instances are taken in place of consecutive seeds."""
    seed: int = Field(0, ge=0)
    data: str | None = None
    env_url: str | None = Field(None, exclude=True)
    dataset: str | None = None
    eval_dataset: str | None = None


class _Method(Options):
    max_samples: PositiveInt | None = None
    """Instances or rows in all. Default: `LIVE_SAMPLES`, or the whole data set."""
    epochs: Positive = 1
    batch_size: PositiveInt = 4
    save_steps: PositiveInt = Field(25, exclude=True)
    trl: dict[str, Any] = Field(default_factory=dict)
    """Further arguments of `SFTConfig` or `GRPOConfig`."""


class Sft(_Method):
    name: Literal["sft"] = "sft"
    accumulation: PositiveInt = 1
    learning_rate: Positive = 3e-4


class Grpo(_Method):
    name: Literal["grpo"] = "grpo"
    accumulation: PositiveInt = 4
    learning_rate: Positive = 2e-5
    group_size: int = Field(4, ge=2)
    temperature: Positive = 1.0
    max_turns: PositiveInt | None = None

    def groups_an_update(self) -> int:
        groups, rest = divmod(self.batch_size * self.accumulation, self.group_size)
        if rest:
            raise InvalidRequestError(
                f"An update takes whole groups, so the batch size ({self.batch_size}) times the "
                f"accumulation ({self.accumulation}) should be a multiple of the group size "
                f"({self.group_size})."
            )
        return groups


class Phase(Options):
    method: Sft | Grpo = Field(discriminator="name")
    source: DataSource = Field(serialization_alias="material")
    """Stored under the key of format 1."""

    @property
    def live_samples(self) -> int:
        return self.method.max_samples or LIVE_SAMPLES

    @property
    def next_seed(self) -> int:
        """Where a later phase starts, so that its instances are new."""
        return self.source.seed + self.live_samples

    def in_miniature(self) -> Self:
        """With one update's worth of each task, which is enough to check it."""
        method = self.method
        few = method.batch_size * method.accumulation * len(self.source.tasks)
        smaller = method.model_copy(update={"max_samples": min(few, self.live_samples)})
        return self.model_copy(update={"method": smaller})
