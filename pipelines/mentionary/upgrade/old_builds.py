"""How earlier releases described a build, and the description that it has once its files are today's."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.artefacts.builds import Build
from mentionary.storage.files import FORMAT_VERSION
from mentionary.text.languages.normaliser import Normaliser

_FIRST_IN_TODAYS_FORMAT = 7


def is_old(stored: dict[str, Any]) -> bool:
    """Tells whether a description that has not been through an upgrade names files of an old format."""
    return bool(stored["revision"] < _FIRST_IN_TODAYS_FORMAT)


def old_build(home: Path, stored: dict[str, Any]) -> Build:
    """Returns the build that an earlier release described. Its folders are those that hold the old files."""
    # Revision 3 recorded only the stemmer's name, and capitalised the titles of every language as English does.
    normaliser = stored["normaliser"]
    parts = {
        "normaliser": asdict(Normaliser(normaliser, version=1)) if isinstance(normaliser, str) else normaliser,
        "site": {"has_own_case": False} | stored["site"],
    }
    return Build.from_json(home, stored | parts)


def upgraded_build(old: Build) -> Build:
    """Returns the same build in folders of its own, so that the old ones stay as they are until a cleanup.

    The ids follow from the old ones, so a killed upgrade finds its files again. A blank base has none to move.
    """
    if old.is_blank:
        return old
    return replace(
        old,
        inputs=old.inputs
        and replace(old.inputs, word_vectors=old.inputs.word_vectors and _anew(old.inputs.word_vectors)),
        basis_id=_anew(old.basis_id),
        id=_anew(old.id),
        # Red links were kept unless a user said otherwise, so keeping them was nobody's choice.
        refresh_recipe=replace(old.recipe, keep_missing_targets=None) if old.recipe.keep_missing_targets else None,
    )


def _anew(name: str) -> str:
    return digest(name, FORMAT_VERSION)
