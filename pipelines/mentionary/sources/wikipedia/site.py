"""A site is what `<siteinfo>` says about a wiki, with the title rules that follow from it."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, unquote

FILE_NAMESPACE, CATEGORY_NAMESPACE = 6, 14

# These names work on every wiki, whatever its language.
_CANONICAL = {"media": -2, "special": -1, "talk": 1, "wp": 4, "wt": 5} | {
    name + suffix: number + step
    for name, number in {
        "user": 2, "project": 4, "wikipedia": 4, "file": 6, "image": 6, "mediawiki": 8, "template": 10,
        "help": 12, "category": 14, "portal": 100,
    }.items()
    for step, suffix in enumerate(("", " talk"))
}  # fmt: skip
_SISTER_PROJECTS = frozenset(
    "b c d m n q s v w commons doi foundation mediawikiwiki meta mw species voy wikibooks wikidata wikimedia wikinews "  # noqa: SIM905
    "wikiquote wikisource wikispecies wikiversity wikivoyage wikt wiktionary wmf http https".split()
)
# Dumps do not list the language prefixes; editors write them in lower case with no space after the colon.
_LANGUAGE_PREFIX = re.compile(r"(?:[a-z]{2,3}(?:-[a-z]+)*|simple):(?! )")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_ILLEGAL = re.compile(r"[<>\[\]{}|\x00-\x1f\ud800-\udfff]")
_QUALIFIER = re.compile(r" \([^()]*\)$")
_MAX_TITLE_LENGTH = 255
# Nine targets in ten, which need none of the rules but the capital.
_PLAIN_TITLE = re.compile(r"[A-Za-z0-9(),.'-]++(?: [A-Za-z0-9(),.'-]++)*+").fullmatch
_SAFE_IN_URLS = "/:(),;@$!*"
_NEEDS_NO_QUOTING = re.compile(rf"[\w{_SAFE_IN_URLS}.-]*+", re.ASCII).fullmatch


@dataclass(frozen=True)
class Site:
    """A site describes one wiki. Each build stores its own."""

    name: str
    language: str
    article_url: str
    capitalises: bool = True
    namespaces: dict[str, int] = field(default_factory=dict)

    @cached_property
    def _prefixes(self) -> dict[str, int]:
        return _CANONICAL | {name.lower(): number for name, number in self.namespaces.items()}

    def names_of(self, namespace: int) -> list[str]:
        """Returns the names of a namespace, in lower case."""
        return [name for name, number in self._prefixes.items() if number == namespace]

    def namespace_of(self, title: str) -> int:
        """Returns the namespace that a title is in."""
        prefix, colon, _ = title.partition(":")
        return self._prefixes.get(prefix.replace("_", " ").strip().lower(), 0) if colon else 0

    def is_invisible(self, target: str) -> bool:
        """Tells whether a link puts nothing in the text, as category and language links do."""
        if self.namespace_of(target) in (FILE_NAMESPACE, CATEGORY_NAMESPACE):
            return True
        return bool(_LANGUAGE_PREFIX.match(target)) and target.partition(":")[0] not in _SISTER_PROJECTS

    def article_title(self, target: str) -> str | None:
        """Returns the article that a link's target names, or None if it names something else."""
        if _PLAIN_TITLE(target) and len(target) <= _MAX_TITLE_LENGTH:
            return target[0].upper() + target[1:] if self.capitalises else target
        if "%" in target:
            target = unquote(target)
        if "&" in target:
            target = html.unescape(target)
        if not target.isascii():
            target = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", target))
        title = " ".join(target.partition("#")[0].replace("_", " ").split())
        if ":" in title:
            title = title.removeprefix(":").lstrip()
            prefix, colon, _ = title.partition(":")
            if colon and (self.namespace_of(title) or prefix.lower() in _SISTER_PROJECTS):
                return None
            if _LANGUAGE_PREFIX.match(title):
                return None
        if not title or len(title) > _MAX_TITLE_LENGTH or _ILLEGAL.search(title):
            return None
        if self.capitalises and len(capital := title[0].upper()) == 1:  # ß does not become SS
            return capital + title[1:]
        return title

    def url(self, title: str) -> str:
        """Returns the address of an article."""
        name = title.replace(" ", "_")
        return self.article_url + (name if _NEEDS_NO_QUOTING(name) else quote(name, safe=_SAFE_IN_URLS))


def without_qualifier(title: str) -> str:
    """Returns the name in a title: `Java (island)` is called `Java`."""
    return _QUALIFIER.sub("", title) if title.endswith(")") else title
