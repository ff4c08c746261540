"""Paths and ids, as people type them into the DAGs' forms."""

from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.settings import load_settings
from mentionary.storage.layout import ARCHIVE


def located(path: str) -> Path:
    """Returns a path as a task finds it. A relative one starts at the input folder, and `archive` may be the home's."""
    found = ((load_settings().input_folder or Path()).expanduser() / Path(path.strip()).expanduser()).absolute()
    return Path(ARCHIVE) if path.strip() == ARCHIVE and not found.exists() else found


def ids_in(given: list[int | str] | int | str | None) -> list[int]:
    """Returns the ids of a field: a list, a number, or numbers with spaces or commas between them."""
    text = " ".join(map(str, given)) if isinstance(given, list) else "" if given is None else str(given)
    words = text.translate(str.maketrans("[],;", "    ")).split()
    if bad := [word for word in words if not word.isdecimal()]:
        raise MentionaryError(f"{bad[0]!r:.40} is no id. Give whole numbers, one a line.")
    return list(map(int, words))
