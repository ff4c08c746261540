"""A command that writes a file for a user first makes sure that this is none of its inputs."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.io.text_files import STANDARD_INPUT, name_of


def expect_apart(option: str, output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuses an output that is an input, or a file of an input folder, by whatever path or link."""
    # A folder on the way may not exist yet, as in new/../a.csv.
    written = _identity(Path(os.path.realpath(output)))
    for source in filter(None, inputs):
        files = source.rglob("*") if source.is_dir() else [source]
        if written and (same := next((each for each in files if _identity(each) == written), None)):
            raise MentionaryError(
                f"{option} {output} would overwrite {name_of(same)}, which this command reads. "
                "Name a file apart from the input."
            )


def expect_outside(option: str, output: Path, folder: Path) -> None:
    """Refuses an output below a folder whose files are all read, since it would be an input of the next run."""
    parent = Path(os.path.realpath(output.parent))
    if folder.is_dir() and _identity(folder) in map(_identity, (parent, *parent.parents)):
        raise MentionaryError(f"{option} {output} is in {folder}, which is read. Name a file apart from the input.")


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        found = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else path.stat()
        return found.st_dev, found.st_ino
    return None
