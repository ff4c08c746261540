"""The records that go into the registry and come out of it. None of them needs SQLAlchemy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypedDict

from mentionary.records import Reference, Rule

ReleaseKind = Literal["build", "update", "rollback", "calibration", "rules", "catalogue", "catch-up"]
MoveKind = Literal["publish", "rollback", "promotion"]
RunStatus = Literal["running", "stopped", "failed", "published", "refused"]
ReleaseStatus = Literal["published", "refused", "removed"]

# The note of a build that read no dump.
DOCUMENT_MODEL_ALONE = "the document model alone"


class Adaptation(TypedDict):
    """An adaptation is what `calibrate` found. Later releases inherit it."""

    threshold: float
    methods: dict[str, list[float]]  # the slope and the shift of each one's logit


@dataclass(frozen=True)
class Release:
    """A release is a base with its overrides, and never changes."""

    id: int
    kind: ReleaseKind
    parent: int | None
    base: str
    created: datetime
    models_trained: int
    models_reused: int
    note: str
    status: ReleaseStatus
    pinned: bool
    gate: dict[str, Any] | None  # the verdict on a build
    adapted: Adaptation | None
    rules: str | None  # the fingerprint of its rule set
    catalogue: str | None  # the fingerprint of its catalogue's file
    caught_up: dict[str, Any] | None  # its segments of changed pages, and the wiki's counts with them
    position: int | None = field(compare=False)  # up to when it has all the wiki's changes, in seconds since 1970
    packed_overrides: list[str] | None = field(compare=False)  # the files with a copy of all its overrides, if any

    @property
    def as_of(self) -> int | None:
        """The time of its wiki: its position, or that of a later revision in a file. It is None if nothing says."""
        return max(self.position or 0, self.caught_up["newest"] if self.caught_up else 0) or None

    def has_wiki_of(self, other: "Release") -> bool:
        """Tells whether two releases have the same base, and the same changed pages."""
        return (self.base, self.caught_up) == (other.base, other.caught_up)


class Move(NamedTuple):
    """A move is one change of the current release."""

    id: int
    kind: MoveKind
    previous: int | None
    release: int
    created: datetime


@dataclass(frozen=True)
class BaseRecord:
    """The description and the report of one build, which a release and its updates share."""

    id: str
    dump: str
    build: dict[str, Any]
    report: dict[str, Any]
    threshold: float


@dataclass(frozen=True)
class Example:
    """An example is one span of a user's text, with the entity that it means."""

    text: str
    start: int
    end: int
    title: str | None  # None is NIL
    page_id: int | None  # finds the page again after it has moved
    mention: int
    source: str
    id: int | None = None  # None until it is stored
    catalogue_id: str | None = None  # of an entity that is only in the catalogue
    is_unmarked: bool = False  # no mention at all: a text that marks every mention left these words out

    @property
    def entity(self) -> Reference:
        """What it means, in all the ways that can find it again."""
        return Reference(self.title, self.page_id, self.catalogue_id)

    @property
    def phrase(self) -> str:
        """The words of its span, on one line."""
        return " ".join(self.text[self.start : self.end].split())


class RuleSet(NamedTuple):
    """Rules that are active together, the oldest first. The fingerprint names the file that they were compiled to."""

    fingerprint: str
    rules: Sequence[Rule]


class Spotting(NamedTuple):
    """A mention's row of the spotter's lexicon."""

    head: int
    length: int
    is_proper: bool
    probabilities: list[int]
    is_left_unmarked: bool = False  # somewhere, in a text that marks every mention


class OverrideRef(NamedTuple):
    """What the registry holds of an override: its file's name, its spotting and its examples' ids."""

    fingerprint: str
    spotting: Spotting
    examples: list[int]


class Choice(NamedTuple):
    """Marks an override whose senses and model are a version that a user chose, in place of the base's."""

    phrase: str  # as the user named the mention
    spotting: Spotting  # of that version, without examples


class ModelVersion(NamedTuple):
    """A version describes one trained model of one mention."""

    mention: int
    fingerprint: str
    text: str
    senses: int
    annotations: int
    examples: int
    accuracy: float | None
    prior_accuracy: float | None


@dataclass(frozen=True)
class RecordedVersion:
    """A version, with where and when it first appeared."""

    version: ModelVersion
    release: int  # the first that held it
    base: str
    created: datetime


@dataclass(frozen=True)
class Change:
    """A change is one mention's new state. Without a fingerprint, the mention goes back to the base's."""

    mention: int
    fingerprint: str | None = None
    spotting: Spotting | None = None
    examples: Sequence[Example] = ()
    version: ModelVersion | None = None
    undo_to: int | None = None  # the release that rolling this mention back returns to
    choice: Choice | None = None

    def leaves_as_is(self, override: OverrideRef | None) -> bool:
        """Tells whether a mention that has this override, or none, is in that state already."""
        state = self.fingerprint, [example.id for example in self.examples]
        return state == ((override.fingerprint, override.examples) if override else (None, []))


@dataclass(frozen=True)
class Dump:
    """A dump is the files that a build read."""

    id: str
    wiki: str
    files: dict[str, str]  # path and checksum


@dataclass(frozen=True)
class Run:
    """A run is one attempt to build, which may have stopped and gone on."""

    id: int
    status: RunStatus
    plan: dict[str, Any]
    report: dict[str, Any]  # by stage
    error: str | None
    release: int | None
    updated: datetime
