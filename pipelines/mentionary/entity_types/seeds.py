"""A seed is a type that a page states itself: by its infobox, its categories, its description or its coordinates."""

import re
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from mentionary.artefacts.builds import Build
from mentionary.io.type_files import SUBJECTS, TypeTable
from mentionary.kb.entity_facts import NO_TYPE
from mentionary.records import TYPES
from mentionary.sources.wikipedia.inline_templates import entry_for
from mentionary.sources.wikipedia.site import folded, without_qualifier
from mentionary.sources.wikipedia.templates import NAME_SEPARATOR
from mentionary.storage.files import checksum
from mentionary.storage.json_files import read_json
from mentionary.storage.layout import input_path
from mentionary.text.languages.language import names_in
from mentionary.text.memo import Memo

PERSON, ORGANISATION, PLACE, OTHER, CONCEPT = range(len(TYPES))
_DATA = Path(__file__).with_name("seeds.toml")
_WORDS = re.compile(r"\w+").findall


def has_seeds(build: Build) -> bool:
    """Tells whether the data knows a build's language, or a user has given a table of types."""
    return bool(build.type_table or _data_for(build.site.language))


class Seeder:
    """A seeder reads the pages of one build. It gives types as places in `TYPES`, or else NO_TYPE."""

    def __init__(self, build: Build) -> None:
        self._data, self._normal_form = _data_for(build.site.language), build.analyzer.normal_form
        self._head_ends, self._modifiers, self._infoboxes, self._coordinates = (
            names_in(self._data.get(name, "")) for name in ("head_ends", "modifiers", "infoboxes", "coordinates")
        )
        self._by_word = {
            self._normal_form(word): TYPES.index(kind)
            for kind, words in self._data.get("words", {}).items()
            for word in names_in(words)
        }
        self._by_name_word = {
            word: TYPES.index(kind)
            for kind, words in self._data.get("name_words", {}).items()
            for word in names_in(words)
        }
        self._currencies, self._weekdays, self._date_words, endings = (
            names_in(self._data.get(name, "")) for name in ("currencies", "weekdays", "date_words", "number_endings")
        )
        self._is_number = re.compile(rf"\d+(?:{'|'.join(endings)})?").fullmatch
        before_place = "|".join(names_in(self._data.get("place_after", ""))) or "(?!)"
        self._place_in = re.compile(rf" (?:{before_place}) (\D+)$").search
        table = users_types(build)
        self._templates, self._categories = (
            {_without_namespace(name): TYPES.index(kind) for name, kind in table[subject].items()}
            for subject in ("template", "category")
        )
        self._of_template, self._of_category = Memo(self._template_type), Memo(self._head_type)

    def of_page(self, templates: str, categories: str, is_person: bool) -> int:
        """Returns the seed of a page. The user's table comes first, and coordinates last."""
        used, listed = (folded(names).split(NAME_SEPARATOR) for names in (templates, categories))
        for names, table in (used, self._templates), (listed, self._categories):
            for name in names if table else ():
                if entry := entry_for(name, table):
                    return table[entry]
        if is_person:
            return PERSON
        for votes in (
            Counter(map(self._of_template.__getitem__, used)),
            Counter(map(self._of_category.__getitem__, listed)),
        ):
            del votes[NO_TYPE]
            if votes and 2 * (best := votes.most_common(1)[0])[1] > votes.total():
                return best[0]
        return PLACE if any(name and entry_for(name, self._coordinates) for name in used) else NO_TYPE

    def of_title(self, title: str) -> int:
        """Returns the seed that a title gives, as `Oasis (band)`, `Bank of Norway` and `Paris, Texas` do."""
        if (name := without_qualifier(title)) != title:
            return self._of_category[title[len(name) :].lower()]
        name, _, region = title.partition(", ")
        if " " in name and (kind := self._by_name_word.get(self._head(name.replace(".", "").lower()))) is not None:
            return kind
        is_region = region.replace(" ", "").isalpha() and region.istitle()
        return PLACE if is_region and self._data.get("has_comma_places") else NO_TYPE

    def is_date_or_currency(self, title: str) -> bool:
        """Tells what links' contexts cannot: `in 2005` reads as a place, and `the euro rose` as a firm.

        So this gives no seed, whose links would teach the type model just those contexts.
        """
        words = _WORDS(title.lower())
        if (rest := [word for word in words if not self._is_number(word)]) != words:
            return all(word in self._date_words for word in rest)
        if len(words) == 1:
            return words[0] in self._weekdays or words[0] in self._currencies
        return self._head(title[0].lower() + title[1:]) in self._currencies

    def places_in(self, categories: str) -> set[str]:
        """Returns the titles of the places in a page's categories, as in `Banks in Oslo` or `People from Oslo`."""
        return {
            found[1]
            for name in categories.split(NAME_SEPARATOR)
            if self._of_category[folded(name)] in (PERSON, ORGANISATION, PLACE)
            and (found := self._place_in(name))
            and found[1][0].isupper()
        }

    def _template_type(self, name: str) -> int:
        words = _WORDS(name)
        rest = [word for word in words if word not in self._infoboxes]
        return self._head_type(" ".join(rest)) if len(rest) < len(words) else NO_TYPE

    def _head_type(self, name: str) -> int:
        return self._by_word.get(self._normal_form(head), NO_TYPE) if (head := self._head(name)) else NO_TYPE

    def _head(self, name: str) -> str:
        head = []
        for word in _WORDS(name):
            if word in self._head_ends:
                break
            if word not in self._modifiers:
                head.append(word)
        return head[0 if self._data.get("head") == "first" else -1] if head else ""


@cache
def honorifics_of(language: str) -> frozenset[str]:
    """Returns the words that stand before a person's name, such as `mr`."""
    return frozenset(names_in(_data_for(language).get("honorifics", "")))


def weekdays_of(language: str) -> tuple[str, ...]:
    """Returns the days of the week in lower case, or nothing for a language that the data lacks."""
    return names_in(_data_for(language).get("weekdays", ""))


def users_types(build: Build) -> TypeTable:
    """Returns the table of types that a user gave a build, which may be empty."""
    if not build.type_table:
        return {subject: {} for subject in SUBJECTS}
    return read_json(input_path(build.home, build.type_table, "json"))


def seeds_digest() -> str:
    """Returns a name for the data of all languages, so that a change of it gives a build another id."""
    return checksum(_DATA)


def _without_namespace(name: str) -> str:
    return folded(name.partition(":")[2] or name)


@cache
def _data_for(language: str) -> dict[str, Any]:
    data = tomllib.loads(_DATA.read_text(encoding="utf-8")).get(language, {})
    return _data_for(data["like"]) if "like" in data else data
