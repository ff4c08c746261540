"""`link`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from mentionary.cli.options import MethodOption, ReleaseOption, ThresholdOption, spot_option
from mentionary.cli.output import counted, one_line, print_json, print_table, say
from mentionary.errors import MentionaryError
from mentionary.linking.records import Document, Explanation, Link, Method, Result, Spot


class LinkFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"


def link(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="The text to link.")] = None,
    source: Annotated[
        Path | None,
        typer.Option("--input", metavar="FILE", help='JSON lines of {"id", "text", "spans"}; - is standard input.'),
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
    top_k: Annotated[int, typer.Option(metavar="K", help="Also list the K best candidates of each link.")] = 0,
    explain: Annotated[bool, typer.Option("--explain", help="Show the words and counts that decided.")] = False,
    release: ReleaseOption = None,
) -> None:
    """Link the mentions of a text, or of each document in a file."""
    if (text is None) == (source is None):
        raise MentionaryError("Give either a text or --input FILE.")
    from mentionary.linking.documents import read_documents
    from mentionary.linking.linker import Linker

    results = Linker.open(release=release).link_many(
        read_documents(source) if source else [Document(None, text or "")],
        method=cast(Method | None, method),
        spot=cast(Spot, spot),
        threshold=threshold,
        top_k=top_k,
        explain=explain,
    )
    is_table = sys.stdout.isatty() if output is None else output is LinkFormat.table
    for number, result in enumerate(results, 1):
        if not is_table:
            print_json(result.to_json(), None)
            continue
        if source:
            say(("\n" if number > 1 else "") + f"Document {one_line(str(number if result.id is None else result.id))}")
        _print_result(result, top_k > 1, explain)


def _print_result(result: Result, with_others: bool, with_reasons: bool) -> None:
    if not result.links:
        say("No links.")
        return
    rows: list[list[Any]] = []
    for each in result:
        rows.append([f"{each.start}-{each.end}", one_line(each.mention), each.title or "(NIL)", each.score])
        rows[-1] += [_others(each)] if with_others else []
        rows[-1] += [_reason(each.explanation)] if each.explanation else []
    print_table(
        ["span", "mention", "entity", "score", *["other candidates"] * with_others, *["why"] * with_reasons], rows
    )


def _others(each: Link) -> str:
    return "\n".join(f"{other.score:.3f} {other.title}" for other in each.candidates or () if other.title != each.title)


def _reason(why: Explanation) -> str:
    if why.title is None:
        return f"{counted(why.examples, 'example')} of NIL" if why.source == "examples" else "no candidate"
    parts = (
        [f"short for {one_line(why.via)}" if why.source == "coreference" else f"read as {one_line(why.via)}"]
        if why.via
        else []
    )
    parts += [counted(why.examples, "example")] if why.examples else []
    parts += [f"{why.links:,} of {counted(why.total_links, 'link')}"] if why.total_links else []
    parts += ["named so by a title"] if why.source == "name" else []
    parts += ["words: " + ", ".join(word for word, _ in why.words)] if why.words else []
    parts += ["agrees with " + ", ".join(why.supporters)] if why.supporters else []
    return "; ".join(parts)
