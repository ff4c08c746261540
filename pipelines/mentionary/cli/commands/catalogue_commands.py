"""`catalogue` and its subcommands put a user's own entities into a release, or take them out."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mentionary.cli.arguments import DryRun, Encoding, Format, FormatOption, OnFile, open_registry
from mentionary.cli.output import note, print_json, say
from mentionary.cli.previews import documents_on, print_outcome
from mentionary.progress import showing_progress
from mentionary.records import Document

if TYPE_CHECKING:
    from mentionary.updates.catalogues.loading import CatalogueChanged, CatalogueRequest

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
    corpus: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Your own unlabelled texts to learn from, in any form that `link` reads."),
    ] = None,
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
    output: FormatOption = Format.table,
) -> None:
    """Load a table with the columns id and name, on top of the wiki or alone. It replaces the last one."""
    from mentionary.io.catalogue_files import read_catalogue_file
    from mentionary.updates.catalogues.loading import CatalogueRequest

    entries = read_catalogue_file(file, encoding, note)
    with showing_progress("catalogue") as progress:
        request = CatalogueRequest(entries, file.name, language, encoder, lambda *counts: progress("encode", *counts))
        _change(request, dry_run, on, encoding, output, corpus or ())


@catalogue.command()
def remove(
    dry_run: DryRun = False, on: OnFile = None, encoding: Encoding = None, output: FormatOption = Format.table
) -> None:
    """Go on without the catalogue."""
    _change(None, dry_run, on, encoding, output)


def changed(
    request: "CatalogueRequest | None", corpus: Sequence[Path], encoding: str | None, dry_run: bool = False
) -> "CatalogueChanged":
    """Loads or removes the catalogue. It learns on the workers, from a new corpus or from the one that it has."""
    from mentionary.build.executor.parts_on_workers import run_parts
    from mentionary.io.corpora import store_corpus
    from mentionary.updates.catalogues.loading import change_catalogue

    registry = open_registry(create=bool(request))
    request = request and request._replace(
        corpus=partial(store_corpus, paths=corpus, encoding=encoding, log=note) if corpus else None,
        run_parts=partial(run_parts, registry.settings, note),
    )
    return change_catalogue(registry, request, dry_run)


def print_as_json(done: "CatalogueChanged", documents: Iterator[Document] | None = None) -> None:
    """Prints the new release, if there is one, with its counts of rows and any preview. Notes go to standard error."""
    from mentionary.updates.preview import altered_links

    for line in *done.notes, f"Catalogue rows: {done.rows}":
        note(line)
    counts = {name: len(rows) for name, rows in done.rows._asdict().items()}
    preview = {} if documents is None else {"preview": altered_links(done.versions, documents)}
    print_json({"release": done.release and done.release.id, **counts, **preview})


def _change(
    request: "CatalogueRequest | None",
    dry_run: bool,
    on: Path | None,
    encoding: str | None,
    output: Format,
    corpus: Sequence[Path] = (),
) -> None:
    documents = documents_on(on, encoding)
    done = changed(request, corpus, encoding, dry_run)
    if output is Format.json:
        return print_as_json(done, documents)
    for name, entries in done.rows._asdict().items():
        if entries:
            more = f" and {len(entries) - _ROWS_NAMED:,} more" if len(entries) > _ROWS_NAMED else ""
            say(f"{name}: {'; '.join(f'{each.name} [{each.id}]' for each in entries[:_ROWS_NAMED])}{more}")
    print_outcome(done, f"catalogue rows: {done.rows}", documents)
