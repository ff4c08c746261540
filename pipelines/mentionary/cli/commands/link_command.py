"""`link` takes one text or files of documents, and writes their links."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from mentionary.cli.arguments import (
    CandidatesOption,
    Encoding,
    EntitiesOption,
    ExplainOption,
    IdColumn,
    InputFormat,
    MarkupOption,
    MethodOption,
    OnlyOption,
    ReleaseOption,
    TextColumn,
    ThresholdOption,
    TypeOption,
    UnderOption,
    open_chosen_release,
    spot_option,
    watch_list_in,
)
from mentionary.cli.output import counted, note, one_line, print_json, print_records, print_table, print_verbatim, say
from mentionary.errors import MentionaryError
from mentionary.progress import showing_progress
from mentionary.records import Candidate, Document, Explanation, Link, Reference, Result

_OUTPUTS = ".jsonl", ".parquet", ".csv"


class LinkFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"


def link(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="The text to link.")] = None,
    source: Annotated[
        Path | None,
        typer.Option("--input", metavar="FILE", help="A table, a text or a folder of them; - is standard input."),
    ] = None,
    form: InputFormat = None,
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    destination: Annotated[
        Path | None,
        typer.Option(
            "--output", metavar="FILE", help="A .jsonl, .parquet or .csv. A large job uses Dask, and resumes."
        ),
    ] = None,
    output: Annotated[
        LinkFormat | None,
        typer.Option(
            "--format", case_sensitive=False, help="By default, a table in a terminal and JSON lines elsewhere."
        ),
    ] = None,
    method: MethodOption = None,
    spot: Annotated[str, spot_option("What to look for where no spans are given.")] = "all",
    threshold: ThresholdOption = None,
    top_k: CandidatesOption = 0,
    explain: ExplainOption = False,
    release: ReleaseOption = None,
    types: TypeOption = None,
    only: OnlyOption = None,
    under: UnderOption = None,
    entities: EntitiesOption = False,
    markup: MarkupOption = None,
    encoding: Encoding = None,
    render: Annotated[
        str | None,
        typer.Option(metavar="html|markdown", help="Give each text back with its links in it, each entity once."),
    ] = None,
    every_mention: Annotated[
        bool, typer.Option("--every-mention", help="With --render, link an entity wherever it is named.")
    ] = False,
) -> None:
    """Link the mentions of a text, or of each document in a file."""
    if (text is None) == (source is None):
        raise MentionaryError("Give either a text or --input FILE.")
    if (destination or form or id_column or text_column != "text") and not source:
        raise MentionaryError("--output, --input-format and the columns are for --input FILE.")
    from mentionary.cli.watching import watched_names
    from mentionary.io.document_files import DocumentFile, is_one_text, markup_of, read_documents
    from mentionary.io.documents import in_batches
    from mentionary.io.text_files import as_written
    from mentionary.linking.linker import Linker

    watch_list = watch_list_in(only)
    if source and destination:
        expect_free(destination, source, watch_list)
    number, snapshot = open_chosen_release(release)
    options: dict[str, Any] = {
        "method": method,
        "spot": spot,
        "threshold": threshold,
        "top_k": top_k,
        "explain": explain,
    }
    linker = Linker(number, snapshot)
    markup = markup or (markup_of(source) if source else None)
    watched = watched_names(snapshot.kb, watch_list, encoding) if watch_list else only and "catalogue"
    options |= {"type": types, "only": watched, "under": under, "entities": entities, "markup": markup}
    options |= {"render": render and render.lower(), "every_mention": every_mention}
    file = source and DocumentFile(source, form, text_column, id_column, encoding, markup)
    documents = read_documents(file, note) if file else [Document(None, text or "")]
    results = linker.link_many(documents, **options)
    if render and not (destination or output is LinkFormat.jsonl) and (not file or is_one_text(file)):
        mark, written_in = as_written(source, encoding) if source else ("", "utf-8")
        print_verbatim(f"{mark}{next(results).rendered}", written_in)
        return
    if source and destination:
        if output:
            note("Warning: --format is ignored, since the name of --output says the format.")
        from mentionary.build.executor.batch_linking import link_to_file
        from mentionary.settings import load_settings

        with showing_progress("link") as progress:
            identity, count = (number, snapshot.to_json()), lambda done: progress("documents", done, 0)
            done = link_to_file(linker, identity, documents, options, destination, load_settings(), count, note)
        note(f"Linked {counted(done, 'document')} with release {number} into {destination}.")
        return
    if source and (source.is_file() or source.is_dir()):  # a pipe's writer may wait for each result
        results = (result for batch in in_batches(iter(documents)) for result in linker.link_many(batch, **options))
    is_table = sys.stdout.isatty() if output is None else output is LinkFormat.table
    for place, result in enumerate(results, 1):
        if not is_table:
            print_json(result.to_json(), None)
            continue
        if source:
            say(("\n" if place > 1 else "") + f"Document {one_line(str(place if result.id is None else result.id))}")
        _print_result(result, top_k > 1, explain)


def expect_free(destination: Path, source: Path, watch_list: Path | None = None) -> None:
    """Refuses an `--output` that is of no format for results, or that would be read or overwrite what is."""
    from mentionary.io.output_files import expect_apart, expect_outside

    expect_apart("--output", destination, [source, watch_list])
    expect_outside("--output", destination, source)
    if destination.suffix.lower() not in _OUTPUTS:
        raise MentionaryError("--output must end in .jsonl, .parquet or .csv.")


def _print_result(result: Result, with_others: bool, with_reasons: bool) -> None:
    if result.rendered is not None:
        say(result.rendered)
        return
    if result.entities:
        columns = "name", "title", "catalogue_id", "type", "count", "salience"
        print_records(columns, result.to_json()["entities"])
        return
    if not result.links:
        say("No links.")
        return
    rows, with_types = list[list[Any]](), any(each.type for each in result)
    for each in result:
        rows.append([f"{each.start}-{each.end}", one_line(each.mention), _entity(each), each.score])
        rows[-1] += [each.type] if with_types else []
        rows[-1] += [_others(each)] if with_others else []
        rows[-1] += [_reason(each.explanation)] if each.explanation else []
    optional = {"type": with_types, "other candidates": with_others, "why": with_reasons}
    print_table(["span", "mention", "entity", "score", *(name for name, is_on in optional.items() if is_on)], rows)


def _entity(found: Link | Candidate) -> str:
    return f"{found.title} [{Reference.to(found).catalogue_id}]" if found.catalogue_id else found.title or "(NIL)"


def _others(each: Link) -> str:
    return "\n".join(
        f"{other.score:.3f} {_entity(other)}" for other in each.candidates or () if _entity(other) != _entity(each)
    )


def _reason(why: Explanation) -> str:
    if why.source == "rule" or (why.rule and why.title is None):
        return one_line(why.rule or "")
    if why.title is None:
        return f"{counted(why.examples, 'example')} of NIL" if why.source == "examples" else "no candidate"
    parts = (
        [f"short for {one_line(why.via)}" if why.source == "coreference" else f"read as {one_line(why.via)}"]
        if why.via
        else []
    )
    parts += [one_line(why.rule)] if why.rule else []
    parts += [counted(why.examples, "example")] if why.examples else []
    parts += [f"{why.links:,} of {counted(why.total_links, 'link')}"] if why.total_links else []
    parts += ["named so by a title"] if why.source == "name" else []
    parts += ["named so in the catalogue"] if why.source == "catalogue" else []
    parts += ["words: " + ", ".join(word for word, _ in why.words)] if why.words else []
    parts += ["agrees with " + ", ".join(why.supporters)] if why.supporters else []
    return "; ".join(parts)
