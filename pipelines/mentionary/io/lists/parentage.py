"""The parents of a catalogue's rows must be rows too, and no row may lie below itself."""

from collections.abc import Callable, Sequence
from graphlib import CycleError, TopologicalSorter

from mentionary.errors import MentionaryError
from mentionary.io.lists.listings import Entry

_IDS_SHOWN = 12


def expect_a_hierarchy(entries: Sequence[Entry], place_of: Callable[[str], str]) -> None:
    """Refuses a missing parent or a cycle, by the place of an id's row."""
    if not (parents := {entry.id: entry.parents for entry in entries if entry.parents}):
        return
    named = {parent for own in parents.values() for parent in own}
    if missing := named.difference(entry.id for entry in entries):
        first, *others = (id for id, own in parents.items() if not missing.isdisjoint(own))
        parent = next(each for each in parents[first] if each in missing)
        more = f" More rows with a missing parent: {len(others):,}, from {place_of(others[0])} on." if others else ""
        raise MentionaryError(
            f"{place_of(first)}: the parent {parent!r:.80} of {first!r:.80} is no id of this catalogue. "
            f"Add its row, or take it out; several parents are separated by |.{more}"
        )
    try:
        TopologicalSorter({id: own for id, own in parents.items() if id in named}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        shown = [f"{id!r:.80}" for id in cycle[:_IDS_SHOWN]] + ["..."] * (len(cycle) > _IDS_SHOWN)
        raise MentionaryError(
            f"{place_of(cycle[0])}: its parents form a cycle: {' is under '.join(shown)}. Take one of them out."
        ) from None
