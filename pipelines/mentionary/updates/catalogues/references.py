"""Rules and examples refer to a catalogue's rows by id. A load follows them through what it does to those rows."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from mentionary.arrays import NO_ROWS, Array
from mentionary.kb.catalogue.catalogue_layer import Catalogue, reference_key
from mentionary.kb.catalogue.given_rows import GivenRows, listed_key
from mentionary.records import Reference, Rule
from mentionary.registry.rows import Example


def disowned_references(references: set[tuple[str, str]], old: Catalogue | None, new: GivenRows) -> Array:
    """Returns the keys of the references whose row had gone, and whose id now comes back under other names."""
    lost = [(id, name) for id, name in references if not old or _row_under(old, id, name) < 0]
    rows = new.rows_with(np.array([listed_key(id) for id, _ in lost], np.int64)) if lost else NO_ROWS
    back = zip(compress(lost, rows >= 0), new.entries(rows[rows >= 0]), strict=True)
    keys = [
        reference_key(id, name)
        for (id, name), entry in back
        if name.casefold() not in map(str.casefold, (entry.name, *entry.aliases))
    ]
    return np.array(sorted(keys), np.int64)


def _row_under(catalogue: Catalogue, id: str, name: str) -> int:
    """A row that has moved to another catalogue has left its id free. An obsolete one may come back as it was."""
    row = catalogue.row_referred_to(id, name)
    return row if row == catalogue.row_of_id(id) else -1


def notes_on_references(
    rules: Iterable[Rule], examples: Iterable[Example], old: Catalogue | None, new: Catalogue | None
) -> Iterator[str]:
    """Yields a note on each rule and example whose row goes, comes back, or is renamed or replaced."""
    named = [(f"Rule {rule.id} ({rule})", each) for rule in rules for each in rule.entities]
    named += [(f"Example {each.id} ({each.phrase!r:.80})", each.entity) for each in examples]
    for correction, reference in named:
        if reference.catalogue_id and (fate := _fate(reference, old, new)):
            yield f"{correction}: the row {reference.catalogue_id} {fate}."


def _fate(reference: Reference, old: Catalogue | None, new: Catalogue | None) -> str | None:
    before, after = _found_in(old, reference), _found_in(new, reference)
    if before and after:
        if before.catalogue_id != after.catalogue_id:
            return f"is replaced by {after.catalogue_id} ({after.title!r}), and it follows"
        return None if before == after else f"is renamed from {before.title!r} to {after.title!r}, and it follows"
    if before or after:
        return "is back, so it holds again" if after else "has gone, so it does nothing until that is back"
    by_id = reference._replace(title=None)
    if (other := _found_in(new, by_id)) and other != _found_in(old, by_id):
        return f"was {reference.title!r} and is now {other.title!r}, so it still does nothing"
    return None


def _found_in(catalogue: Catalogue | None, reference: Reference) -> Reference | None:
    row = catalogue.row_referred_to(reference.catalogue_id or "", reference.title) if catalogue else -1
    return Reference(catalogue.cell("name", row), None, catalogue.qualified_id(row)) if catalogue and row >= 0 else None
