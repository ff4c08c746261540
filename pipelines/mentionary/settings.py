"""Settings: where things are (`Settings`), and how a release is made (`Recipe`)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from mentionary.errors import MentionaryError

Preset = Literal["default", "paper"]


@dataclass(frozen=True)
class Recipe:
    """The settings that shape a release. They are stored with it, and a refresh inherits them."""

    preset: Preset = "default"
    keep_missing_targets: bool = True
    paper_words: int = 100
    paper_parts: int = 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MENTIONARY_", env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    home: Path = Path("~/.mentionary")
    database_url: SecretStr | None = None
    dask_address: str | None = None
    workers: int | None = Field(default=None, ge=1)

    # The recipe. None means: as in the current release.
    preset: Annotated[Preset | None, BeforeValidator(lambda name: name and name.lower())] = None
    keep_missing_targets: bool | None = None
    paper_words: int | None = Field(default=None, ge=1, le=2000)
    paper_parts: int | None = Field(default=None, ge=1, le=16)

    def recipe(self, inherited: Recipe) -> Recipe:
        given = self.model_dump(include=set(vars(inherited)), exclude_none=True)
        return Recipe(**vars(inherited) | given)


def load_settings(**given: Any) -> Settings:
    """Arguments that are not None win over `MENTIONARY_*` variables, which win over `.env`."""
    try:
        settings = Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise MentionaryError(f"Bad setting MENTIONARY_{str(first['loc'][0]).upper()}: {first['msg']}.") from error
    settings.home = settings.home.expanduser().resolve()
    return settings
