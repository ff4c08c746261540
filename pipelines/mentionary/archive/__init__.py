"""Linked texts are kept in a Delta table, brought up to each release, and asked about with DuckDB."""

from typing import TYPE_CHECKING, Any

from mentionary.extras import need

if TYPE_CHECKING:
    from mentionary.archive.keeper import Keeper
    from mentionary.settings import Settings

TOP_K = 50  # the rows of `top`


def open_keeper(settings: "Settings", **reporting: Any) -> "Keeper":
    """Returns the keeper of the archive that some settings name. The other modules need the extra to be imported."""
    need("archive")
    from mentionary.archive.keeper import Keeper

    return Keeper(settings, **reporting)
