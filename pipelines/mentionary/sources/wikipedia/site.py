"""A site is what a dump says about its wiki, with the title rules that follow from that and from its language."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from mentionary.sources.wikipedia.tags import decode_entities
from mentionary.text.languages.language import Language, language_of, names_in

ARTICLE_NAMESPACE, FILE_NAMESPACE, TEMPLATE_NAMESPACE, CATEGORY_NAMESPACE = 0, 6, 10, 14
# What Wikimedia's wikis take as uploads. It tells a file by its name where the name of its namespace is not known.
FILE_TYPE = r"\.(?i:jpe?g|png|svg|gif|tiff?|webp|xcf|pdf|djvu|og[agv]|opus|flac|wav|mp3|midi?|webm|mpe?g|stl)"

_FILE_NAME = re.compile(rf"[^:]+:[^:]+{FILE_TYPE} *").fullmatch
# A wiki that is newer than the list: editors write its code in lower case, with no space after the colon.
_NEW_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:(?! )").match
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_ILLEGAL = re.compile(r"[<>\[\]{}|\x00-\x1f\ud800-\udfff]")
_QUALIFIER = re.compile(r" \([^()]*\)$")
MAX_TITLE_LENGTH = 255
# Nine targets in ten, which need none of the rules but the capital.
_PLAIN_TITLE = re.compile(r"[A-Za-z0-9(),.'-]++(?: [A-Za-z0-9(),.'-]++)*+").fullmatch
_SAFE_IN_URLS = "/:(),;@$!*"
_NEEDS_NO_QUOTING = re.compile(rf"[\w{_SAFE_IN_URLS}.-]*+", re.ASCII).fullmatch


class Interwiki(NamedTuple):
    """The prefixes that lead a link out of the wiki."""

    languages: frozenset[str]
    other_sites: frozenset[str]


@cache
def interwiki() -> Interwiki:
    """Returns the prefixes of `interwiki.toml`."""
    listed = tomllib.loads(Path(__file__).with_name("interwiki.toml").read_text(encoding="utf-8"))
    return Interwiki(**{kind: frozenset(names_in(names)) for kind, names in listed.items()})


@dataclass(frozen=True)
class Site:
    """A site describes one wiki. Each build stores its own."""

    name: str
    language: str
    article_url: str
    capitalises: bool = True
    namespaces: dict[str, int] = field(default_factory=dict)  # the names and aliases that the dump gives
    content_namespaces: list[int] = field(default_factory=list)  # those that it marks so
    has_own_case: bool = True  # builds of revision 3 capitalised the titles of every language as English does

    @cached_property
    def facts(self) -> Language:
        """The entry of `languages.toml` for the wiki's language."""
        return language_of(self.language)

    def with_articles_in(self, namespaces: Mapping[str, int]) -> "Site":
        """Returns the same wiki, with articles in some more namespaces."""
        added = [number for number in namespaces.values() if not self.holds_articles(number)]
        if not added:
            return self
        content = [*self.content_namespaces, *dict.fromkeys(added)]
        return replace(self, namespaces=self.namespaces | dict(namespaces), content_namespaces=content)

    @property
    def article_namespaces(self) -> list[int]:
        """The numbers of all the namespaces that hold articles."""
        return sorted({ARTICLE_NAMESPACE, *self._content_names})

    def names_of(self, namespace: int) -> list[str]:
        """Returns the names of a namespace, in lower case."""
        return [name for name, number in self._numbers.items() if number == namespace]

    def namespace_of(self, title: str) -> int:
        """Goes by the title's prefix. A file's name after an unknown prefix counts as a file."""
        if (prefix := _prefix_of(title)) in self._numbers:
            return self._numbers[prefix]
        is_file = prefix and _FILE_NAME(title) and not self.has_known_prefix(title)
        return FILE_NAMESPACE if is_file else ARTICLE_NAMESPACE

    def holds_articles(self, namespace: int) -> bool:
        """Tells whether the pages of a namespace are articles."""
        return namespace == ARTICLE_NAMESPACE or namespace in self._content_names

    def has_known_prefix(self, target: str) -> bool:
        """Tells whether a link's target starts with the name of a namespace or of another wiki."""
        prefix = _prefix_of(target)
        return prefix in self._numbers or prefix in interwiki().other_sites or self._is_in_a_language(target)

    def is_invisible(self, target: str) -> bool:
        """Tells whether a link puts nothing in the text, as category and language links do."""
        if namespace := self.namespace_of(target):
            return namespace in (FILE_NAMESPACE, CATEGORY_NAMESPACE)
        return self._is_in_a_language(target)

    def article_title(self, target: str) -> str | None:
        """Returns the article that a link's target names, or None if it names something else."""
        if _PLAIN_TITLE(target) and len(target) <= MAX_TITLE_LENGTH:
            return target if target[0] < "a" else self.capitalised(target)
        if "%" in target:
            with suppress(UnicodeDecodeError):  # `100%Beef` holds no escape
                target = unquote(target, errors="strict")
        target = decode_entities(target)
        if not target.isascii():
            target = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", target))
        title, namespace = " ".join(target.partition("#")[0].replace("_", " ").split()), ""
        if ":" in title:
            title = self._without_leading_colon(title)
            if (number := self.namespace_of(title)) in self._content_names:
                namespace, title = self._content_names[number] + ":", title.partition(":")[2].lstrip()
            elif number or self.has_known_prefix(title):
                return None
        if not title or len(title) > MAX_TITLE_LENGTH or _ILLEGAL.search(title):
            return None
        return namespace + self.capitalised(title)

    def capitalised(self, title: str) -> str:
        """Returns a title with its first letter as the wiki stores it."""
        if not (self.capitalises and title):
            return title
        if not self.has_own_case:
            capital = title[0].upper()
        elif title[0] == "i" and self.facts.has_dotless_i:
            capital = "İ"
        else:
            capital = title[0].title()  # which leaves Georgian as it is
        return capital + title[1:] if len(capital) == 1 else title  # ß does not become Ss

    def url(self, title: str) -> str:
        """Spells a title as the wiki's own addresses do, with underscores and escapes."""
        name = title.replace(" ", "_")
        return self.article_url + (name if _NEEDS_NO_QUOTING(name) else quote(name, safe=_SAFE_IN_URLS))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return self.facts.namespaces | {folded(name): number for name, number in self.namespaces.items()}

    @cached_property
    def _content_names(self) -> dict[int, str]:
        """Of several names for a namespace, the first that the dump gives is the one in titles."""
        names = {self._numbers[name]: name.capitalize() for name in self.facts.content_namespaces}
        wanted = {*names, *self.content_namespaces}
        return names | {number: name for name, number in reversed(self.namespaces.items()) if number in wanted}

    def _is_in_a_language(self, target: str) -> bool:
        prefix = _prefix_of(target)
        return prefix in interwiki().languages or bool(_NEW_LANGUAGE(target) and prefix not in interwiki().other_sites)

    def _without_leading_colon(self, title: str) -> str:
        """`:de:Ulm` is `Ulm` on the German Wikipedia itself."""
        if not title.startswith(":"):
            return title
        title = title[1:].lstrip()
        is_own = _prefix_of(title).replace("-", "_") + "wiki" == self.name and self._is_in_a_language(title)
        return title.partition(":")[2].lstrip() if is_own else title


def without_qualifier(title: str) -> str:
    """Returns the name in a title: `Java (island)` is called `Java`."""
    return _QUALIFIER.sub("", title) if title.endswith(")") else title


def folded(name: str) -> str:
    """Returns the name of a namespace or a template in lower case, with single spaces."""
    return " ".join(name.replace("_", " ").replace("İ", "i").lower().split())


def _prefix_of(title: str) -> str:
    prefix, colon, _ = title.partition(":")
    return folded(prefix) if colon else ""
