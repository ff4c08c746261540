"""What goes into a linker, and what comes out of it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple, Self

Method = Literal["prior", "local", "graph", "full"]
Spot = Literal["all", "names"]
Markup = Literal["html", "markdown"]
Source = Literal["counts", "name", "model", "examples", "coreference", "rule", "catalogue"]
RuleKind = Literal["always", "never", "block", "merge"]
# A catalogue may give types of its own.
TYPES = "person", "organisation", "place", "other", "concept"
DEFAULT_CATALOGUE = "default"


def qualified_id(catalogue: str | None, id: str) -> str:
    """Returns an id that no other catalogue has: `NAME:ID`, or for the default catalogue the id alone."""
    return id if catalogue in (None, DEFAULT_CATALOGUE) else f"{catalogue}:{id}"


def standard_type(given: str) -> str:
    """Returns one of `TYPES` as it is spelt there, and any other type as it is."""
    lowered = given.strip().lower().replace("organization", "organisation")
    return lowered if lowered in TYPES else given.strip()


@dataclass(frozen=True, slots=True)
class Document:
    """A text to link.

    Attributes:
        id: Any string or whole number, which its result repeats.
        text: Offsets count its code points.
        spans: The start and the end of each mention to link. Without them, mentions are spotted.
        context: More text, such as the rest of the story. It gives evidence and antecedents, and is not linked.
    """

    id: str | int | None
    text: str
    spans: tuple[tuple[int, int], ...] | None = None
    context: str | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    """A candidate is an entity that a mention may mean, with the probability that it does."""

    title: str
    page_id: int | None
    qid: str | None
    url: str | None
    score: float
    type: str | None = None
    catalogue_id: str | None = None
    catalogue: str | None = None


@dataclass(frozen=True, slots=True)
class Entity:
    """An entity is what a link leads to."""

    title: str
    catalogue_id: str | None
    type: str | None
    description: str | None
    page_id: int | None
    qid: str | None
    url: str | None
    popularity: float  # the articles that link to it, or what a catalogue gives
    # Only `Linker.entity` gives `aliases`, `related`, `parents` and `children`.
    aliases: tuple[str, ...] | None = None
    related: tuple[str, ...] | None = None  # titles
    catalogue: str | None = None  # the name of the one that its id is from
    parents: tuple[str, ...] | None = None  # ids of that catalogue
    children: tuple[str, ...] | None = None

    def to_json(self) -> dict[str, Any]:
        """Returns the entity as plain values."""
        return {name: value for name, value in asdict(self).items() if value is not None or name not in _DETAILS}


@dataclass(frozen=True, slots=True)
class DocumentEntity:
    """One of the distinct entities of a document. An unknown name has no title."""

    title: str | None
    name: str  # its longest mention
    page_id: int | None
    qid: str | None
    url: str | None
    type: str | None
    catalogue_id: str | None
    count: int
    salience: float  # from 0 to 1: how much the document is about it
    catalogue: str | None = None


_DETAILS = "aliases", "related", "parents", "children"
_PLAIN_FIELDS = "start", "end", "mention", "title", "page_id", "qid", "url", "score"


@dataclass(frozen=True, slots=True)
class Explanation:
    """An explanation says why the best candidate came first."""

    source: Source
    title: str | None  # the best candidate, even if its score is under the threshold
    links: int  # times that the wiki links this phrase to it
    total_links: int  # times that the wiki links this phrase at all
    examples: int  # a user's examples that link this phrase to it
    words: tuple[tuple[str, float], ...]  # words of the text that spoke for it, the strongest first
    via: str | None  # the longer mention that it refers to, or the words that it was read and looked up as
    supporters: tuple[str, ...] = ()  # other entities of the text that the link graph ties it to
    rule: str | None = None  # the user's rule that decided, or that changed the answer


@dataclass(frozen=True, slots=True)
class Link:
    """A link ties `text[start:end]`, its mention, to an entity. A link to nothing (NIL) has no title, and scores 0."""

    start: int
    end: int
    mention: str
    title: str | None = None
    page_id: int | None = None
    qid: str | None = None
    url: str | None = None
    score: float = 0.0
    candidates: tuple[Candidate, ...] | None = None
    explanation: Explanation | None = None
    type: str | None = None  # None in a release that has no types
    catalogue_id: str | None = None
    catalogue: str | None = None  # the name of the one that the id is from

    def to_json(self) -> dict[str, Any]:
        """Returns the link as plain values. It has `candidates` and `explanation` only if they were asked for."""
        document = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        if self.candidates is not None:
            document["candidates"] = list(map(asdict, self.candidates))
        if self.explanation is not None:
            document["explanation"] = asdict(self.explanation)
        return document | {"type": self.type, "catalogue_id": self.catalogue_id, "catalogue": self.catalogue}


@dataclass(frozen=True, slots=True)
class Result:
    """A result holds the links of one document, and can be iterated over."""

    id: str | int | None
    release: int
    links: tuple[Link, ...]
    entities: tuple[DocumentEntity, ...] | None = None  # only if they were asked for
    rendered: str | None = None  # the text with its links in it, if that was asked for

    def __iter__(self) -> Iterator[Link]:
        return iter(self.links)

    def to_json(self) -> dict[str, Any]:
        """Returns the result as plain values."""
        links = [link.to_json() for link in self.links]
        document: dict[str, Any] = {"id": self.id, "release": self.release, "links": links}
        if self.entities is not None:
            document["entities"] = list(map(asdict, self.entities))
        return document if self.rendered is None else document | {"rendered": self.rendered}


class Reference(NamedTuple):
    """How a user's rule or example names an entity, so that it is found again after a change. NIL has none."""

    title: str | None = None
    page_id: int | None = None
    catalogue_id: str | None = None  # a `qualified_id`

    @classmethod
    def to(cls, found: "Link | Candidate | Entity | DocumentEntity") -> Self:
        """Returns the reference to what a linker has found."""
        return cls(found.title, found.page_id, found.catalogue_id and qualified_id(found.catalogue, found.catalogue_id))


@dataclass(frozen=True, slots=True)
class Rule:
    """A rule is a correction that holds on every text. `always` and `never` have a phrase; all but `never` a title."""

    kind: RuleKind
    phrase: str | None = None
    title: str | None = None
    into_title: str | None = None  # only for `merge`
    exact_case: bool = False
    # The rest is filled in when the rule is added. A page id finds the entity again after its page has moved.
    page_id: int | None = None
    into_page_id: int | None = None
    source: str = ""
    id: int = 0
    # An entity that is only in a catalogue is found again by its `qualified_id`.
    catalogue_id: str | None = None
    into_catalogue_id: str | None = None

    @property
    def entities(self) -> tuple[Reference, Reference]:
        """Its own entity, and the one that a `merge` leads into."""
        return (
            Reference(self.title, self.page_id, self.catalogue_id),
            Reference(self.into_title, self.into_page_id, self.into_catalogue_id),
        )

    def __str__(self) -> str:
        words = [f'"{each}"' for each in (self.phrase, self.title, self.into_title) if each]
        return " ".join([self.kind, *words, *(["--exact-case"] if self.exact_case else [])])
