"""Paths and ids, as people type them into the DAGs' forms."""

from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.settings import load_settings


def located(path: str) -> Path:
    """Returns a path as a task finds it. A relative one starts at the input folder."""
    return ((load_settings().input_folder or Path()).expanduser() / Path(path.strip()).expanduser()).absolute()


def ids_in(given: list[int | str] | int | str | None) -> list[int]:
    """Returns the ids of a field: a list, a number, or numbers with spaces or commas between them."""
    text = " ".join(map(str, given)) if isinstance(given, list) else "" if given is None else str(given)
    words = text.translate(str.maketrans("[],;", "    ")).split()
    if bad := [word for word in words if not word.isdecimal()]:
        raise MentionaryError(f"{bad[0]!r:.40} is no id. Give whole numbers, one a line.")
    return list(map(int, words))
