"""The terms of an ontology become the rows of a catalogue, whichever format they were in."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import naming
from mentionary.io.example_files import expect_storable
from mentionary.io.lists.listings import MAX_NAME_CHARACTERS, Entry
from mentionary.io.lists.parentage import expect_a_hierarchy
from mentionary.io.table_files import cell_text
from mentionary.io.tabular.columns import Log


@dataclass(slots=True)
class Term:
    """What an ontology says of one id, in the catalogue's language."""

    line: int = 0  # where the format has any
    name: str = ""
    description: str = ""
    type: str = ""
    url: str = ""
    is_obsolete: bool = False
    aliases: list[str] = field(default_factory=list)
    loose_aliases: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    former_ids: list[str] = field(default_factory=list)  # of the terms that were merged into it


class Ontology(NamedTuple):
    """The terms of a file, by id."""

    terms: Mapping[str, Term]
    languages: Iterable[str] = ()  # that its names are in, where it says so


def entries_of(ontology: Ontology, source: str, language: str, log: Log) -> tuple[list[Entry], dict[str, str]]:
    """Returns a row for each term that has a name and is not obsolete, and the id that stands for each obsolete one."""
    terms, languages = ontology.terms, ", ".join(sorted(ontology.languages))

    def place_of(id: str) -> str:
        return f"{source}, line {terms[id].line}" if terms[id].line else f"{source}, term {id:.200}"

    loaded = {id: term for id, term in terms.items() if not term.is_obsolete and _is_a_name(term.name)}
    if not loaded:
        cure = f"Its names are in {languages:.200}: give --language" if languages else "Give OBO, SKOS or OWL"
        raise MentionaryError(
            f"{source} has no current term with a name in the catalogue's language, {language}. {cure}."
        )
    replacements = _replacements(terms, loaded)
    if obsolete := [id for id, term in terms.items() if term.is_obsolete]:
        replaced = sum(id in replacements for id in obsolete)
        log(f"Obsolete terms, which are not loaded: {len(obsolete):,}. Of those, {replaced:,} have a replacement.")
    if nameless := [id for id, term in terms.items() if id not in loaded and not term.is_obsolete]:
        log(
            f"Warning: {place_of(nameless[0])}: {nameless[0]:.200} has no name in {language} of up to "
            f"{MAX_NAME_CHARACTERS} characters. Terms that are left out for that: {len(nameless):,}."
        )
    entries, strays = [], list[tuple[str, str]]()
    for id, term in loaded.items():
        parents, outside = _parents(id, terms, loaded, replacements)
        strays += [(id, parent) for parent in outside]
        name = cell_text(term.name)
        aliases = _names(term.aliases, (name,))
        loose = _names(term.loose_aliases, (name, *aliases))
        entries.append(
            Entry(id, name, aliases, cell_text(term.description), term.type, 0, term.url, "", parents, loose)
        )
    for id, parent in strays[:1]:
        log(
            f"Warning: {place_of(id)}: the parent {parent:.200} of {id:.200} is not in the file, and imports are never "
            f"fetched. Parents that are left out for that: {len(strays):,}."
        )
    _expect_storable(entries, place_of)
    expect_a_hierarchy(entries, place_of)
    return entries, replacements


def _is_a_name(text: str) -> bool:
    return 0 < len(text.strip()) <= MAX_NAME_CHARACTERS


def _names(given: list[str], taken: tuple[str, ...]) -> tuple[str, ...]:
    if not given:
        return ()
    return tuple(name for name in dict.fromkeys(map(cell_text, given)) if name not in taken and _is_a_name(name))


def _replacements(terms: Mapping[str, Term], loaded: Mapping[str, Term]) -> dict[str, str]:
    """A term that was split has several replacements, and so none that a correction could follow."""
    steps = {former: id for id, term in terms.items() for former in term.former_ids}
    steps |= {id: term.replaced_by[0] for id, term in terms.items() if len(set(term.replaced_by)) == 1}
    found = dict[str, str]()
    for first in steps.keys() - loaded.keys():
        id, seen = first, set[str]()
        while id in steps and id not in loaded and id not in seen:
            seen.add(id)
            id = found.get(id) or steps[id]
        if id in loaded:
            found |= dict.fromkeys(seen, id)
    return found


def _parents(
    id: str, terms: Mapping[str, Term], loaded: Mapping[str, Term], replacements: Mapping[str, str]
) -> tuple[tuple[str, ...], list[str]]:
    """Returns the nearest terms above one that are loaded, and the parents on the way that the file lacks."""
    if len(given := terms[id].parents) == 1 and given[0] in loaded:
        return (given[0],), []
    found, outside, seen, waiting = dict[str, None](), [], set[str](), given[::-1]
    while waiting:
        if (parent := waiting.pop()) in loaded:
            found[parent] = None
        elif parent not in seen:
            seen.add(parent)
            if replacements.get(parent, id) != id:
                found[replacements[parent]] = None
            elif parent in terms:
                waiting += terms[parent].parents
            elif parent not in replacements:
                outside.append(parent)
    return tuple(found), outside


def _expect_storable(entries: list[Entry], place_of: Callable[[str], str]) -> None:
    texts = ["".join((each.id, each.name, each.description, *each.aliases, *each.loose_aliases)) for each in entries]
    try:
        expect_storable("".join(texts))
    except MentionaryError:
        for entry, text in zip(entries, texts, strict=True):
            with naming(place_of(entry.id)):
                expect_storable(text)
