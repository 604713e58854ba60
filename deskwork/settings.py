"""Settings. Each is a `DESKWORK_*` variable, and a flag of `deskwork serve`."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from deskwork.core import RewardMode
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import explain


def _listed(names: object) -> object:
    if not isinstance(names, str):
        return names
    return [name.strip() for name in names.split(",") if name.strip()]


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_listed)]
"""In a variable, they are separated by commas."""


class FromEnvironment(BaseSettings):
    """Settings whose bad values are refused in plain words."""

    model_config = SettingsConfigDict(
        env_prefix="DESKWORK_", env_ignore_empty=True, populate_by_name=True, frozen=True
    )

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Flags that are not None win over the environment."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            problem = explain(error, cls.model_fields, "setting")
            raise InvalidRequestError(f"Bad setting: {problem}") from None


class HomeSettings(FromEnvironment):
    """All that work in process needs, so that a stray `PORT` cannot stop it."""

    home: Path = Path("~/.deskwork")

    @field_validator("home")
    @classmethod
    def _expand(cls, home: Path) -> Path:
        return home.expanduser()


class StoreSettings(HomeSettings):
    # A URL can hold a password.
    store: str | None = Field(None, repr=False)

    @property
    def store_url(self) -> str:
        return self.store or f"sqlite:///{self.home / 'journal.sqlite'}"


class Settings(StoreSettings):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535, validation_alias=AliasChoices("DESKWORK_PORT", "PORT"))
    workers: int = Field(1, gt=0)
    console: bool = True
    family: Names = ()
    """Plug-ins, as `module:object`."""
    reward_mode: RewardMode = "progress"
    address_sessions: bool = True
    grader: bool = True
    hints: bool = True
    api_key: SecretStr | None = None
    """It has no flag, since `ps` shows flags."""
    allowed_hosts: Names = ()
    allowed_origins: Names = ()
    admin_key: SecretStr | None = None
    max_message_bytes: int = Field(2**20, gt=0)
    # The JSON parser itself stops at 200 levels.
    max_json_depth: int = Field(64, gt=0, le=200)
    max_batch: int = Field(1000, gt=0)
    max_sessions: int = Field(16384, gt=0)
    idle_seconds: float = Field(1800, gt=0, allow_inf_nan=False)
    drain_seconds: int = Field(30, gt=0)

    @field_validator("hints")
    @classmethod
    def _none_without_a_grader(cls, hints: bool, known: ValidationInfo) -> bool:
        return hints and known.data.get("grader", True)
