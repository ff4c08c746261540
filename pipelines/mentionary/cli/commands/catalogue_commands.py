"""`catalogue` and its subcommands put a user's own entities into a release, or take them out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mentionary.cli.arguments import DryRun, Encoding, OnFile, open_registry
from mentionary.cli.output import note, say
from mentionary.cli.previews import documents_on, print_outcome
from mentionary.cli.progress import showing_progress

if TYPE_CHECKING:
    from mentionary.updates.catalogues.loading import CatalogueRequest

_ROWS_NAMED = 10

catalogue = typer.Typer(help="Link to your own entities.", no_args_is_help=True, rich_markup_mode=None)


@catalogue.command()
def load(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, XLSX, Parquet or JSON.")],
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="With no wiki: the language of the texts. By default, en.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A sentence encoder, from the model hub or a folder; or none.")
    ] = None,
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
) -> None:
    """Load a table with the columns id and name, on top of the wiki or alone. It replaces the last one."""
    from mentionary.io.catalogue_files import read_catalogue_file
    from mentionary.updates.catalogues.loading import CatalogueRequest

    entries = read_catalogue_file(file, encoding, note)
    with showing_progress("catalogue") as progress:
        request = CatalogueRequest(entries, file.name, language, encoder, lambda *counts: progress("encode", *counts))
        _change(request, dry_run, on, encoding)


@catalogue.command()
def remove(dry_run: DryRun = False, on: OnFile = None, encoding: Encoding = None) -> None:
    """Go on without the catalogue."""
    _change(None, dry_run, on, encoding)


def _change(request: "CatalogueRequest | None", dry_run: bool, on: Path | None, encoding: str | None) -> None:
    from mentionary.updates.catalogues.loading import change_catalogue

    documents = documents_on(on, encoding)
    done = change_catalogue(open_registry(create=bool(request)), request, dry_run)
    for name, entries in done.rows._asdict().items():
        if entries:
            more = f" and {len(entries) - _ROWS_NAMED:,} more" if len(entries) > _ROWS_NAMED else ""
            say(f"{name}: {'; '.join(f'{each.name} [{each.id}]' for each in entries[:_ROWS_NAMED])}{more}")
    print_outcome(done, f"catalogue rows: {done.rows}", documents)
