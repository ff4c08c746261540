"""Several commands share these options, and these ways to open a home."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from mentionary.linking.snapshot import Snapshot
    from mentionary.registry.queries import Registry


class Format(StrEnum):
    """A table is for people, and JSON for programs."""

    table = "table"
    json = "json"


def _lower(value: str | None) -> Any:
    return value and value.lower()


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="For people, or for programs.")]
MethodOption = Annotated[
    str | None,
    typer.Option(
        metavar="prior|local|graph|full", callback=_lower, help="By default, the best that the release holds."
    ),
]
ThresholdOption = Annotated[
    float | None, typer.Option(metavar="P", help="A link that scores less is NIL. By default, the release's own.")
]
TypeOption = Annotated[
    list[str] | None,
    typer.Option("--type", metavar="T[,T...]", help="Only person, organisation, place, other, concept, or your own."),
]
InputFormat = Annotated[
    str | None,
    typer.Option(
        "--input-format",
        metavar="jsonl|json|parquet|csv|tsv|xlsx|text",
        callback=_lower,
        help="By default, as its name says.",
    ),
]
TextColumn = Annotated[str, typer.Option(metavar="NAME", help="The column or key of the texts.")]
IdColumn = Annotated[str | None, typer.Option(metavar="NAME", help="By default `id`, if there is one.")]
CandidatesOption = Annotated[int, typer.Option(metavar="K", help="Also list the K best candidates of each link.")]
ExplainOption = Annotated[bool, typer.Option("--explain", help="Show the words and counts that decided.")]
OnlyOption = Annotated[
    str | None,
    typer.Option(metavar="catalogue|FILE", help="Only these entities: titles or ids, in a list or a table."),
]
UnderOption = Annotated[
    list[str] | None, typer.Option(metavar="ENTITY", help="Only this entity, and all that a catalogue has below it.")
]
EntitiesOption = Annotated[bool, typer.Option("--entities", help="Also list each document's distinct entities.")]
MarkupOption = Annotated[
    str | None,
    typer.Option(
        metavar="html|markdown", callback=_lower, help="Skip the tags and code of the texts. Offsets still count them."
    ),
]
ReleaseOption = Annotated[int | None, typer.Option(metavar="N", help="By default, the current release.")]


Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of the text files that it reads, such as cp1252. By default, UTF-8.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Publish nothing.")]
OnFile = Annotated[
    Path | None,
    typer.Option("--on", metavar="FILE", help="List the links that change in these texts, or in the `archive`."),
]


def spot_option(text: str) -> Any:
    """Returns the option `--spot`, with a help text."""
    return typer.Option(metavar="all|names", callback=_lower, help=text)


def watch_list_in(only: str | None) -> Path | None:
    """Returns the file that `--only` names, if it names one."""
    return Path(only) if only and only.lower() != "catalogue" else None


def open_registry(create: bool = False, **given: Any) -> "Registry":
    """Returns the registry that the settings name."""
    from mentionary.linking.opening import open_home
    from mentionary.settings import load_settings

    return open_home(load_settings(**given), create)


def open_chosen_release(release: int | None = None) -> tuple[int, "Snapshot"]:
    """Returns a release of the home or export, with its number."""
    from mentionary.linking.opening import open_release
    from mentionary.settings import load_settings

    return open_release(load_settings(), release)
