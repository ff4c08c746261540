"""`catalogue` and its subcommands put a user's own entities into a release, or take them out."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mentionary.cli.arguments import (
    DryRun,
    Encoding,
    Format,
    FormatOption,
    OnFile,
    ReleaseOption,
    open_chosen_release,
    open_registry,
)
from mentionary.cli.output import note, print_json, print_records, say
from mentionary.cli.previews import documents_on, print_outcome
from mentionary.io.lists import SOURCE_VARIABLE
from mentionary.progress import showing_progress
from mentionary.records import DEFAULT_CATALOGUE, Document

if TYPE_CHECKING:
    from mentionary.registry.queries import Registry
    from mentionary.updates.catalogues.loading import CatalogueChanged, CatalogueRequest

_ROWS_NAMED = 10

catalogue = typer.Typer(help="Link to your own entities.", no_args_is_help=True, rich_markup_mode=None)


Name = Annotated[str, typer.Option("--name", metavar="NAME", help="Which of several catalogues.")]


@catalogue.command()
def load(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            envvar=SOURCE_VARIABLE,
            help="CSV, TSV, XLSX, Parquet or JSON; OBO, Turtle or RDF/XML; or a database's file or URL.",
        ),
    ],
    name: Name = DEFAULT_CATALOGUE,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=COLUMN", help="The column that holds a field, as in id=Symbol. It is remembered."),
    ] = None,
    table: Annotated[str | None, typer.Option("--table", metavar="TABLE", help="A database's table or view.")] = None,
    sheet: Annotated[
        str | None, typer.Option("--sheet", metavar="SHEET", help="By default, the first visible one.")
    ] = None,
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
    connection: Annotated[str | None, typer.Option(hidden=True)] = None,  # the DAG's, which it reloads on its schedule
) -> None:
    """Load a table, an ontology or a database table, on top of the wiki or alone. It replaces the last of its name."""
    from mentionary.io.lists.column_mapping import mapping_from_flags
    from mentionary.io.lists.list_sources import ListSource
    from mentionary.updates.catalogues.loading import CatalogueRequest, read_source

    given = ListSource(source, mapping_from_flags(column or ()), sheet, table, encoding, connection)
    registry = open_registry(create=True)
    listing = read_source(registry, given, name, language, note)
    with showing_progress("catalogue") as progress:
        request = CatalogueRequest(listing, None, language, encoder, lambda *counts: progress("encode", *counts))
        _change(registry, request, dry_run, on, encoding, output, corpus or ())


@catalogue.command("list")
def list_catalogues(output: FormatOption = Format.table, release: ReleaseOption = None) -> None:
    """List the catalogues, with their rows and how each was read."""
    from mentionary.registry.queries import NoRelease

    try:
        listed = open_chosen_release(release)[1].kb.catalogue
    except NoRelease as error:
        note(str(error))
        listed = None
    found = listed.overview() if listed else []
    if output is Format.json:
        print_json(found)
    elif found:
        for each in found:
            each["columns"] = "\n".join(
                f"{field}={one}" for field, own in each["columns"].items() for one in own or [""]
            )
        print_records([field for field in found[0] if any(each[field] for each in found)], found)
    else:
        say("There is no catalogue.")


@catalogue.command()
def remove(
    name: Name = DEFAULT_CATALOGUE,
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
    output: FormatOption = Format.table,
) -> None:
    """Go on without one catalogue."""
    from mentionary.updates.catalogues.loading import CatalogueRequest

    _change(open_registry(), CatalogueRequest(removed=name), dry_run, on, encoding, output)


def changed(
    registry: "Registry",
    request: "CatalogueRequest",
    corpus: Sequence[Path],
    encoding: str | None,
    dry_run: bool = False,
) -> "CatalogueChanged":
    """Loads or removes a catalogue. They all learn on the workers, from a new corpus or from the one that they have."""
    from mentionary.build.executor.parts_on_workers import run_parts
    from mentionary.io.corpora import store_corpus
    from mentionary.updates.catalogues.loading import change_catalogue

    request = request._replace(
        corpus=partial(store_corpus, paths=corpus, encoding=encoding, log=note) if corpus else None,
        run_parts=partial(run_parts, registry.settings, note),
    )
    return change_catalogue(registry, request, dry_run)


def print_as_json(done: "CatalogueChanged", documents: Iterator[Document] | None = None) -> None:
    """Prints the new release, if there is one, with its counts of rows and any preview. Notes go to standard error."""
    from mentionary.updates.preview import altered_links

    for line in *done.notes, *_row_lines(done), f"Catalogue rows: {done.rows}":
        note(line)
    counts = {name: rows.total for name, rows in done.rows._asdict().items()}
    preview = {} if documents is None else {"preview": altered_links(done.versions, documents)}
    print_json({"release": done.release and done.release.id, **counts, **preview})


def _change(
    registry: "Registry",
    request: "CatalogueRequest",
    dry_run: bool,
    on: Path | None,
    encoding: str | None,
    output: Format,
    corpus: Sequence[Path] = (),
) -> None:
    documents = documents_on(on, encoding)
    done = changed(registry, request, corpus, encoding, dry_run)
    if output is Format.json:
        return print_as_json(done, documents)
    for line in _row_lines(done):
        say(line)
    print_outcome(done, f"catalogue rows: {done.rows}", documents)


def _row_lines(done: "CatalogueChanged") -> Iterator[str]:
    for kind, rows in done.rows._asdict().items():
        if rows.total:
            more = f" and {rows.total - _ROWS_NAMED:,} more" if rows.total > _ROWS_NAMED else ""
            named = (
                f"{name} [{id}]" + (f" ({', '.join(differences)})" if differences else "")
                for id, name, differences in rows.first[:_ROWS_NAMED]
            )
            yield f"{kind}: {'; '.join(named)}{more}"
