"""These records go into a linker, and come out of it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

Method = Literal["prior", "local", "graph", "full"]
Spot = Literal["all", "names"]
Source = Literal["counts", "name", "model", "examples", "coreference", "rule"]
RuleKind = Literal["always", "never", "block", "merge"]


@dataclass(frozen=True, slots=True)
class Document:
    """A document is a text to link. Without `spans`, its mentions are spotted."""

    id: str | int | None
    text: str
    spans: tuple[tuple[int, int], ...] | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    """A candidate is an entity that a mention may mean, with the probability that it does."""

    title: str
    page_id: int | None
    qid: str | None
    url: str | None
    score: float


# What a link and a candidate show of their entity.
ENTITY_FIELDS = tuple(each.name for each in fields(Candidate) if each.name != "score")
_PLAIN_FIELDS = "start", "end", "mention", *ENTITY_FIELDS, "score"


@dataclass(frozen=True, slots=True)
class Explanation:
    """An explanation says why the best candidate came first."""

    source: Source
    title: str | None  # the best candidate, even if its score is under the threshold
    links: int  # times that the wiki links this phrase to it
    total_links: int  # times that the wiki links this phrase at all
    examples: int  # a user's examples that link this phrase to it
    words: tuple[tuple[str, float], ...]  # words of the text that spoke for it, the strongest first
    via: str | None  # the longer mention that it refers to, or the part of it that was looked up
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

    def to_json(self) -> dict[str, Any]:
        """Returns the link as plain values. It has `candidates` and `explanation` only if they were asked for."""
        document = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        if self.candidates is not None:
            document["candidates"] = list(map(asdict, self.candidates))
        if self.explanation is not None:
            document["explanation"] = asdict(self.explanation)
        return document


@dataclass(frozen=True, slots=True)
class Result:
    """A result holds the links of one document, and can be iterated over."""

    id: str | int | None
    release: int
    links: tuple[Link, ...]

    def __iter__(self) -> Iterator[Link]:
        return iter(self.links)

    def to_json(self) -> dict[str, Any]:
        """Returns the result as plain values."""
        return {"id": self.id, "release": self.release, "links": [link.to_json() for link in self.links]}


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

    def __str__(self) -> str:
        words = [f'"{each}"' for each in (self.phrase, self.title, self.into_title) if each]
        return " ".join([self.kind, *words, *(["--exact-case"] if self.exact_case else [])])
