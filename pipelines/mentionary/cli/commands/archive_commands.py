"""`archive` and its subcommands keep linked texts current, and ask about them."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mentionary.archive import TOP_K
from mentionary.cli import arguments as a
from mentionary.cli.commands.link_command import expect_free
from mentionary.cli.output import counted, note, print_json, print_records, say
from mentionary.cli.previews import documents_on, print_outcome
from mentionary.progress import showing_progress

if TYPE_CHECKING:
    from mentionary.archive.keeper import Keeper

_IDS_SHOWN = 20

archive = typer.Typer(
    help="Keep linked texts current, and ask who is in them.", no_args_is_help=True, rich_markup_mode=None
)

Since = Annotated[str | None, typer.Option(metavar="DATE", help="The first day, as 2005-03-04; or a month or a year.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="The last one.")]


@archive.command()
def add(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Tables, texts or folders of them; - is standard input.")
    ],
    form: a.InputFormat = None,
    text_column: a.TextColumn = "text",
    id_column: a.IdColumn = None,
    date_column: Annotated[str, typer.Option(metavar="NAME", help="By default `date`, if there is one.")] = "",
    new_files: Annotated[
        bool, typer.Option("--new-files", help="Skip a folder's files that were added so before.")
    ] = False,
    method: a.MethodOption = None,
    spot: Annotated[str | None, a.spot_option("What to look for where no spans are given. By default, all.")] = None,
    threshold: a.ThresholdOption = None,
    top_k: a.CandidatesOption = 0,
    explain: a.ExplainOption = False,
    release: a.ReleaseOption = None,
    types: a.TypeOption = None,
    only: a.OnlyOption = None,
    under: a.UnderOption = None,
    entities: a.EntitiesOption = False,
    markup: a.MarkupOption = None,
    encoding: a.Encoding = None,
    output: a.FormatOption = a.Format.table,
) -> None:
    """Link and keep documents. The same id replaces one. With no option for linking, the last add's hold."""
    from mentionary.cli.watching import watched_names
    from mentionary.io.document_files import DocumentFile

    options: dict[str, Any] = {"method": method, "spot": spot, "threshold": threshold, "type": types, "under": under}
    options |= {"top_k": top_k or None, "explain": explain or None, "entities": entities or None}
    if watch_list := a.watch_list_in(only):
        options["only"] = watched_names(a.open_chosen_release(release)[1].kb, watch_list, encoding)
    elif only:
        options["only"] = "catalogue"
    reading = form, text_column, id_column, encoding, markup
    sources = [(DocumentFile(path, *reading, date_column=date_column), None) for path in files]
    with _keeper("add") as keeper:
        done = keeper.add(sources, options, new_files, release)
    if output is a.Format.json:
        return print_json(done._asdict())
    say(f"Added {counted(done.added, 'document')}, replaced {done.replaced:,}, and left {done.unchanged:,} unchanged.")


@archive.command()
def remove(ids: Annotated[list[str], typer.Argument(metavar="ID...")]) -> None:
    """Erase documents, from every earlier version of the archive too."""
    with _keeper() as keeper:
        say(f"Erased {counted(keeper.remove(ids), 'document')}.")


@archive.command()
def relink(output: a.FormatOption = a.Format.table) -> None:
    """Bring the archive to the current release. Only the documents that its changes can reach are linked."""
    with _keeper("relink") as keeper:
        done = keeper.relink()
    if output is a.Format.json:
        return print_json(done._asdict())
    say(f"Linked {done.relinked:,} of {counted(done.documents, 'document')} again, and {len(done.changed):,} changed.")
    if done.changed:
        more = (
            f" and {rest:,} more, which `--format json` would list"
            if (rest := len(done.changed) - _IDS_SHOWN) > 0
            else ""
        )
        say(", ".join(map(str, done.changed[:_IDS_SHOWN])) + more)


@archive.command()
def links(
    destination: Annotated[
        Path | None, typer.Option("--output", metavar="FILE", help="A .jsonl, .parquet or .csv. By default, it prints.")
    ] = None,
) -> None:
    """Give the results of all documents, as `link` does."""
    with _keeper() as keeper:
        if not destination:
            for result in keeper.results():
                print_json(result.to_json(), None)
            return
        expect_free(destination, Path(keeper.location))
        note(f"Wrote the links of {counted(keeper.results().write(destination), 'document')} into {destination}.")


@archive.command()
def find(
    entities: Annotated[
        list[str], typer.Argument(metavar="ENTITY...", help="Titles, catalogue ids, or the ids of unknown names.")
    ],
    exact: Annotated[bool, typer.Option("--exact", help="Leave out what a catalogue has below them.")] = False,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the newest N.")] = None,
    output: a.FormatOption = a.Format.table,
) -> None:
    """List the documents that mention all of some entities, or anything under them; the newest first."""
    with _keeper() as keeper:
        rows = keeper.ask(lambda asked: asked.find(entities, exact, since, until, limit))
    if output is a.Format.json:
        return print_json(rows)
    _print([row | {"id": str(row["id"])} for row in rows], "id", "date", "count", "salience", "snippet")


@archive.command()
def top(
    types: a.TypeOption = None,
    others: Annotated[
        list[str] | None, typer.Option("--with", metavar="ENTITY", help="Only in the documents that mention this one.")
    ] = None,
    unknown: Annotated[bool, typer.Option("--unknown", help="The names that have no entity.")] = False,
    rising: Annotated[
        bool, typer.Option("--rising", help="By the rise over the time before. The period is the last week by default.")
    ] = False,
    since: Since = None,
    until: Until = None,
    top_k: Annotated[int, typer.Option(metavar="K", help="How many to list.")] = TOP_K,
    output: a.FormatOption = a.Format.table,
) -> None:
    """List the entities, or the unknown names, that most documents mention."""
    with _keeper() as keeper:
        rows = keeper.ask(lambda asked: asked.top(types, others or (), unknown, rising, since, until, top_k))
    if output is a.Format.json:
        return print_json(rows)
    _print(
        rows, "name" if unknown else "title", "unknown_id", "catalogue_id", "type", "documents", "expected", "mentions"
    )


@archive.command()
def promote(
    ids: Annotated[list[str], typer.Argument(metavar="UNKNOWN_ID...", help="As `top --unknown` lists them.")],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The catalogue to add them to.")] = "archive",
    type: Annotated[
        str | None, typer.Option("--type", metavar="T", help="In place of the one that was guessed.")
    ] = None,
    dry_run: a.DryRun = False,
    on: a.OnFile = None,
    encoding: a.Encoding = None,
) -> None:
    """Make unknown names rows of a catalogue, with their spellings as aliases. A relink then links them."""
    documents = documents_on(on, encoding)
    with _keeper() as keeper:
        done = keeper.promote(ids, name, type, dry_run)
    named = "; ".join(f"{row.name} [{row.id}]" for row in (*done.rows.added.first, *done.rows.changed.first))
    print_outcome(done, f"the catalogue has {named}", documents)


@contextmanager
def _keeper(stage: str = "") -> Iterator["Keeper"]:
    """With a stage, it shows how many documents have been linked."""
    from mentionary.archive import open_keeper
    from mentionary.settings import load_settings

    with showing_progress(stage) if stage else nullcontext(lambda *_: None) as progress:
        yield open_keeper(load_settings(), log=note, progress=lambda done: progress("documents", done, 0))


def _print(rows: list[dict[str, Any]], *columns: str) -> None:
    if rows:
        print_records([name for name in columns if any(row.get(name) is not None for row in rows)], rows)
    else:
        say("Nothing was found.")
