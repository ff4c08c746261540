"""`Settings` say where things are, and a `Recipe` says how a release is made."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from dotenv import dotenv_values
from pydantic import BaseModel, BeforeValidator, Field, SecretStr, ValidationError

from mentionary.arrays import digest
from mentionary.errors import MentionaryError

PresetName = Literal["default", "paper"]
PrunerName = Literal["none", "mention", "candidate", "threshold"]


# In three whole wikis, 57% to 75% of links lead to a page. In 0.5% of English Wikipedia, 14% do.
_WHOLE_SHARE = 0.45


def is_whole_wiki(counts: Mapping[str, int]) -> bool:
    """Tells a whole dump from a part of one, by the counts of `ingest`. In a part, most links lead out of it."""
    return counts["links to a page"] >= _WHOLE_SHARE * counts["links"]


@dataclass(frozen=True)
class Recipe:
    """The settings that shape a release. They are stored with it, and a refresh inherits them."""

    preset: PresetName = "default"
    keep_missing_targets: bool | None = None  # None: only if the dump is a part of its wiki
    paper_words: int = 100
    paper_parts: int = 1
    pruner: PrunerName = "none"
    pruner_beta0: float = -0.05
    pruner_beta1: float = -0.02

    def keeps_missing_targets(self, counts: Mapping[str, int]) -> bool:
        """Tells whether a link's target is an entity even with no page, given the counts of `ingest`."""
        return not is_whole_wiki(counts) if self.keep_missing_targets is None else self.keep_missing_targets

    @property
    def learns_from_prose_alone(self) -> bool:
        """Tells whether the links of lists, tables and templates are left out, as the first paper does."""
        return self.preset == "paper"

    @property
    def stems_with_nltk(self) -> bool:
        """Tells whether words have to be stemmed by the library that the first paper names."""
        return self.preset == "paper"


def _paths(given: Any) -> Any:
    return [Path(path).expanduser() for path in given.split(os.pathsep) if path] if isinstance(given, str) else given


def _names(given: Any) -> Any:
    return given.replace(",", " ").split() if isinstance(given, str) else given


_HostName = Annotated[str, Field(pattern=r"^(\*|(\*\.)?[A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:\d+)?$")]
_PREFIX = "mentionary_"
_AS_AN_ADDRESS = re.compile(r"([A-Za-z][A-Za-z0-9]+)://?(.+)", re.DOTALL).fullmatch
API_URL = r"^https?://[\w.-]*(\[[0-9A-Fa-f:.]+\])?(:\d{1,5})?(/[!-\"$->A-~]*)?$"
API_URL_FORM = "Give one such as https://en.wikipedia.org/w/api.php, with no login in it"
ADDRESS = r"^[a-z0-9]+://[^@\s]+$"
_ARCHIVE = rf"{ADDRESS}|^([^:]|:[^/]|:/[^/])+$"
_FORMS = {
    "archive": "Give a folder, or an address such as s3://BUCKET/FOLDER with no login",
    "export_url": "Give an address such as https://example.org/linker, with no login",
    "allowed_hosts": "Give names such as linker.example.org or *.example.org, with commas between them, or *",
    "allowed_origins": "Give addresses such as https://example.org, with commas between them, or *",
    "mirror": "Give an http:// or https:// address with no login",
    "api_url": API_URL_FORM,
    "contact": "Give one line of ASCII",
    "storage_url": "Give an address such as s3://BUCKET/FOLDER, with no login",
}


class Settings(BaseModel):
    """Each field is read from the variable `MENTIONARY_` and its name in capitals."""

    home: Path = Path("~/.mentionary")
    export_url: str | None = Field(default=None, pattern=ADDRESS)  # if the home was given so; `home` is then its cache
    database_url: SecretStr | None = None
    storage_url: str | None = Field(default=None, pattern=ADDRESS)
    archive: str | None = Field(default=None, pattern=_ARCHIVE)  # by default, in the home or its store
    dask_address: str | None = None
    workers: int | None = Field(default=None, ge=1)
    verify_export: bool = True  # whether an export's files are checked when they have changed

    token: SecretStr | None = None  # lets the service take corrections
    allowed_origins: str = Field(
        default="", pattern=r"^( *(\*|https?://[\w.:\[\]-]+)/? *(,|$))*$"
    )  # may call it from a browser
    allowed_hosts: Annotated[tuple[_HostName, ...], BeforeValidator(_names)] = ()  # the names that proxies pass on
    input_folder: Path | None = None  # where a relative path of a DAG's form starts
    catalogue_schedule: str | None = None  # of `catalogue_update`, such as @daily
    archive_inbox: Path | None = None  # the folder whose new files `archive_update` adds
    archive_schedule: str | None = None  # when it looks there

    # Where dumps come from. `wiki` and `dump` are what the refresh DAG builds unless its form says otherwise.
    wiki: str | None = None
    dump: Path | None = None
    mirror: str = Field(default="https://dumps.wikimedia.org", pattern=r"^https?://[\w.:\[\]-]+(/[!-~]*)?$")
    contact: str | None = Field(default=None, pattern="^[ -~]+$")

    namespaces: str | None = None  # that hold articles too, with commas between them

    # The wiki that `catch-up` asks.
    api_url: str | None = Field(default=None, pattern=API_URL)
    api_user: str | None = None
    api_password: SecretStr | None = None
    settle_seconds: int = Field(default=300, ge=0, le=86_400)

    gate_margin: float = Field(default=0.01, ge=0, le=1)
    gate_shrink: float = Field(default=0.2, ge=0, le=1)
    gate_gold: Annotated[tuple[Path, ...], BeforeValidator(_paths)] = ()

    # The recipe. None means: as in the current release.
    preset: Annotated[PresetName | None, BeforeValidator(lambda name: name and name.lower())] = None
    keep_missing_targets: bool | None = None
    paper_words: int | None = Field(default=None, ge=1, le=2000)
    paper_parts: int | None = Field(default=None, ge=1, le=16)
    pruner: Annotated[PrunerName | None, BeforeValidator(lambda name: name and name.lower())] = None
    pruner_beta0: float | None = Field(default=None, ge=-1, le=1)
    pruner_beta1: float | None = Field(default=None, ge=-2, le=2)

    # pydantic-settings does just this, but importing it would add a tenth to a short command.
    def __init__(self, /, **given: Any) -> None:
        values = given_settings() | given
        # A `Path` drops one of the two slashes.
        address = _AS_AN_ADDRESS(str(values.get("home", "")))
        url = address and f"{address[1].lower()}://{address[2].rstrip('/')}"
        cached = {"home": cache_folder("exports") / digest(url)} if url else {}
        super().__init__(**values | cached | {"export_url": url})

    def archive_location(self) -> str:
        """Returns the address of the archive, or its absolute path."""
        given = (self.archive or f"{(self.storage_url or str(self.home)).rstrip('/')}/archive").removeprefix("file://")
        return given.rstrip("/") if "://" in given else str(Path(given).expanduser().absolute())

    def recipe(self, inherited: Recipe) -> Recipe:
        """Returns an inherited recipe, with the settings that were given in place of its own."""
        given = self.model_dump(include=set(vars(inherited)), exclude_none=True)
        return Recipe(**vars(inherited) | given)


def cache_folder(name: str) -> Path:
    """Returns a folder of the user's cache. Raises `RuntimeError` for a user with no home."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mentionary", name).absolute()


def given_settings() -> dict[str, str]:
    """Returns the values that variables and `.env` give, unchecked, by the names of the fields."""
    variables = chain(dotenv_values(Path(".env"), encoding="utf-8-sig").items(), os.environ.items())
    own = {name.lower(): value for name, value in variables if value and name.lower().startswith(_PREFIX)}
    return {name.removeprefix(_PREFIX): value for name, value in own.items()}


def load_settings(**given: Any) -> Settings:
    """Returns the settings. Arguments that are not None win over variables, which win over `.env`."""
    try:
        settings = Settings(**{name: value for name, value in given.items() if value is not None})
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MentionaryError(f"{Path('.env').absolute()}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        # Not chained: pydantic's own message repeats the value, which may hold a password.
        raise MentionaryError(
            f"Bad setting MENTIONARY_{name.replace('export_url', 'home').upper()}: {_FORMS.get(name, first['msg'])}."
        ) from None
    settings.home = settings.home.expanduser().resolve()
    return settings
