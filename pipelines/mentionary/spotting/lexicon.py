"""The spotter's tables. `chances` and `is_proper` have a row for each row of the dictionary."""

from pathlib import Path

from mentionary.artefacts.builds import Build, numbered


def linked_path(build: Build, partition: int) -> Path:
    """The token ranges of a partition that count as linked: links, and an article's own name."""
    return numbered(build.annotations, "linked", partition)


def reach_path(build: Build) -> Path:
    return build.models / "reach.pack"


def chances_path(build: Build) -> Path:
    return build.models / "chances.pack"
