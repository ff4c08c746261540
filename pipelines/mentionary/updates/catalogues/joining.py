"""A catalogue joins the others of a release, in place of its own last version."""

from dataclasses import replace

import numpy as np

from mentionary.errors import MentionaryError
from mentionary.io.lists.listings import Listing
from mentionary.kb.catalogue.given_rows import GivenRows, compare_rows


def with_listing(old: GivenRows | None, listing: Listing) -> tuple[GivenRows, list[str]]:
    """Returns the rows of all catalogues, those of the listing last, and notes on the ids that they share."""
    own, name = GivenRows.of(listing), listing.origin.name
    if old and name in old.names:
        own = _following(old, own, listing)
    if not (others := old and old.without(name)):
        return own, []
    joined = others.followed_by(own)
    if len(clashes := np.flatnonzero(others.rows_with(own.table["key"]) >= 0)):
        (id,) = own.qualified_ids(clashes[:1])
        raise MentionaryError(
            f"{id!r:.80} would be both an id, and an id with its catalogue's name. Give another --name."
        )
    return joined, [note for other in others.names for note in _notes_on_shared_ids(listing, others, other)]


def extended(old: GivenRows, listing: Listing) -> Listing:
    """Returns a listing with the other rows that its catalogue has now."""
    name = listing.origin.name
    entries = {entry.id: entry for entry in (*old.entries(old.rows_of(name)), *listing.entries)}
    return Listing(old.origin_of(name) or listing.origin, list(entries.values()))


def without(old: GivenRows | None, name: str) -> GivenRows | None:
    """Returns the rows of the other catalogues, if any."""
    if old and name not in old.names:
        raise MentionaryError(f"There is no catalogue {name!r}. Give --name, with one of {', '.join(old.names)}.")
    return old and old.without(name)


def _following(old: GivenRows, own: GivenRows, listing: Listing) -> GivenRows:
    """An obsolete id keeps its replacement after it has left the file. Another name for the file is no change."""
    origin, name = listing.origin, listing.origin.name
    last, replacements = old.origins[old.names.index(name)], dict(listing.replacements)
    if earlier := old.replacements[name]:
        ids = {entry.id for entry in listing.entries}
        followed = {id: replacements.get(into, into) for id, into in earlier.items() if id not in ids}
        replacements = {id: into for id, into in followed.items() if into in ids} | replacements
    if (origin.source, origin.table) == (last.source, last.table):
        origin = replace(origin, connection=origin.connection or last.connection)
    elif not origin.table and not last.table and not compare_rows(old.take(old.rows_of(name)), own):
        origin = replace(origin, source=last.source)
    return GivenRows([origin], own.table, {name: replacements})


def _notes_on_shared_ids(listing: Listing, others: GivenRows, other: str) -> list[str]:
    """Two tables may both count from 1. The same id with the same name is one entity, which only one may have."""
    name, rows = listing.origin.name, others.rows_of(other)
    theirs = dict(zip(others.strings("id", rows), rows.tolist(), strict=True))
    if not (shared := [entry for entry in listing.entries if entry.id in theirs]):
        return []
    names = others.strings("name", np.array([theirs[entry.id] for entry in shared]))
    for entry, their_name in zip(shared, names, strict=True):
        if entry.name.casefold() == their_name.casefold():
            raise MentionaryError(
                f"The catalogues {other} and {name} would both have the id {entry.id!r:.80} for {entry.name!r:.80}. "
                f"Take the row out of one, or run `mentionary catalogue remove --name {other}`."
            )
    return [
        f"Ids that the catalogue {other} has too: {len(shared):,}. Give such an id with its catalogue, as in "
        f"{name}:{shared[0].id:.80} or {other}:{shared[0].id:.80}."
    ]
