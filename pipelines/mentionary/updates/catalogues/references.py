"""Rules and examples refer to a catalogue's rows by id. A load follows them through what it does to those rows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mentionary.arrays import Array
from mentionary.io.catalogue_files import Entry
from mentionary.kb.catalogue.catalogue_layer import Catalogue, reference_key
from mentionary.records import Reference, Rule
from mentionary.registry.rows import Example


def disowned_references(references: set[tuple[str, str]], old: Catalogue | None, entries: Sequence[Entry]) -> Array:
    """Returns the keys of the references whose row had gone, and whose id now comes back under other names."""
    lost = {(id, name) for id, name in references if not old or old.row_referred_to(id, name) < 0}
    ids = {id for id, _ in lost}
    names = {each.id: {name.casefold() for name in (each.name, *each.aliases)} for each in entries if each.id in ids}
    keys = [reference_key(id, name) for id, name in lost if id in names and name.casefold() not in names[id]]
    return np.array(sorted(keys), np.int64)


def notes_on_references(
    rules: Iterable[Rule], examples: Iterable[Example], old: Catalogue | None, new: Catalogue | None
) -> Iterator[str]:
    """Yields a note on each rule and example whose row goes, comes back or is renamed."""
    named = [(f"Rule {rule.id} ({rule})", each) for rule in rules for each in rule.entities]
    named += [(f"Example {each.id} ({each.phrase!r:.80})", each.entity) for each in examples]
    for correction, reference in named:
        if reference.catalogue_id and (fate := _fate(reference, old, new)):
            yield f"{correction}: the row {reference.catalogue_id} {fate}."


def _fate(reference: Reference, old: Catalogue | None, new: Catalogue | None) -> str | None:
    before, after = _name_in(old, reference), _name_in(new, reference)
    if before and after:
        return None if before == after else f"is renamed from {before!r} to {after!r}, and it follows"
    if before or after:
        return "is back, so it holds again" if after else "has gone, so it does nothing until that is back"
    by_id = reference._replace(title=None)
    if (other := _name_in(new, by_id)) and other != _name_in(old, by_id):
        return f"was {reference.title!r} and is now {other!r}, so it still does nothing"
    return None


def _name_in(catalogue: Catalogue | None, reference: Reference) -> str | None:
    row = catalogue.row_referred_to(reference.catalogue_id or "", reference.title) if catalogue else -1
    return catalogue.cell("name", row) if catalogue and row >= 0 else None
