"""`languages.toml` is the one place for what is known of each language."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

_EVERYWHERE = "everywhere"


@dataclass(frozen=True, eq=False)
class Language:
    """What is known of a language and of its Wikipedia. One that is not listed has what holds everywhere.

    The name of a template may end in `*`, which stands for any ending.
    """

    # How its wikitext is read. A change here applies from the next build on.
    link_trail: str  # the letters after a link that belong to its anchor, as a character class
    namespaces: dict[str, int]
    redirect_words: tuple[str, ...]
    hidden_file_options: tuple[str, ...]  # those whose text a reader does not see
    disambiguation_marks: tuple[str, ...]
    disambiguation_templates: tuple[str, ...]  # for dumps that leave out their templates
    set_index_words: tuple[str, ...]  # a template that has one makes a list of names, which is an article
    description_templates: tuple[str, ...]  # those that give a short description
    person_templates: tuple[str, ...]
    person_categories: tuple[str, ...]  # regular expressions for the start of the name
    hatnotes: dict[str, str]  # the words that each puts before its links
    inline_templates: dict[str, tuple[str, ...]]  # the patterns of each
    content_namespaces: tuple[str, ...] = ()  # whose pages are articles too
    function_words: tuple[str, ...] = ()  # they say nothing, which a catalogue alone has no corpus to show
    # How its words are normalised. A basis records these, so a change applies only to a new one.
    stemmer: str | None = None  # Snowball's name for it
    has_dotless_i: bool = False
    has_capitals: bool = True
    has_compounds: bool = False  # a run of ideographs is one word, as other scripts stand between its words
    prefixes: tuple[str, ...] = ()  # written as one word with a name; after a colon, what the prefix has swallowed


@cache
def language_of(code: str) -> Language:
    """Returns what is known of the language with a wiki's code."""
    facts: dict[str, Any] = {}
    for table in _tables_for(code):
        for key, given in table.items():
            value = _parsed(key, given)
            if isinstance(value, dict):
                value = facts.get(key, {}) | value
            elif isinstance(value, tuple):
                value = facts.get(key, ()) + value
            facts[key] = value
    facts.pop("like", None)
    return Language(**facts)


def listed_languages() -> list[str]:
    """Returns the codes that the data has an entry for."""
    return [code for code in _data() if code != _EVERYWHERE]


def names_in(listing: str) -> tuple[str, ...]:
    """Returns the names of a list that has commas between them."""
    return tuple(filter(None, map(str.strip, listing.split(","))))


@cache
def _data() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8"))


def _tables_for(code: str) -> list[dict[str, Any]]:
    own = _data().get(code, {})
    return [*(_tables_for(own["like"]) if "like" in own else [_data()[_EVERYWHERE]]), own]


def _parsed(key: str, value: Any) -> Any:
    match key:
        case "like" | "link_trail" | "stemmer" | "has_dotless_i" | "has_capitals" | "has_compounds":
            return value
        case "person_categories":
            return tuple(value)
        case "namespaces":
            return {name: int(number) for number, names in value.items() for name in names_in(names)}
        case "hatnotes":
            return {name: words for names, words in value.items() for name in names_in(names)}
        case "inline_templates":
            return {
                name: (patterns,) if isinstance(patterns, str) else tuple(patterns)
                for names, patterns in value.items()
                for name in names_in(names)
            }
    return names_in(value)
