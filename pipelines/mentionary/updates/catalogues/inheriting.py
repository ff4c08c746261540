"""The catalogues of an adopted export follow its newer versions, but for those that the user has changed."""

from collections.abc import Mapping

import numpy as np

from mentionary.arrays import array_digest
from mentionary.artefacts.builds import Build
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.catalogue.given_rows import GivenRows
from mentionary.updates.catalogues.loading import compiled_like


def digests_of(catalogue: Catalogue | None) -> dict[str, int]:
    """Returns a digest of each catalogue's rows as given, whatever their order."""
    if not catalogue:
        return {}
    table, digests = catalogue.given.table, {}
    for name in catalogue.given.names:
        rows = (rows := catalogue.given.rows_of(name))[np.argsort(table["key"][rows])]
        digests[name] = array_digest(table["digest"][rows], table["popularity"][rows])
    return digests


def inherited_catalogues(
    build: Build, own: Catalogue | None, earlier: Mapping[str, int], offered: Catalogue | None
) -> tuple[str | None, list[str]]:
    """Returns the fingerprint of a home's catalogues after a move from an `earlier` export, and notes."""
    held, new = digests_of(own), digests_of(offered)
    changed = {name for name in (*held, *earlier) if held.get(name) != earlier.get(name)}
    notes = [
        f"The export has another version of the catalogue {name}. It has been changed here, so the home's stays."
        for name in sorted(changed)
        if new.get(name) not in (None, earlier.get(name), held.get(name))
    ]
    kept = _only(own.given, changed) if own else None
    taken = _only(offered.given, new.keys() - changed) if offered else None
    if not (own and kept):
        if not (offered and taken):
            return None, notes
        return compiled_like(build, offered, taken) if changed else offered.fingerprint, notes
    return compiled_like(build, own, taken.followed_by(kept) if taken else kept), notes


def _only(given: GivenRows, names: set[str]) -> GivenRows | None:
    rest: GivenRows | None = given
    for name in set(given.names) - names:
        rest = rest and rest.without(name)
    return rest
