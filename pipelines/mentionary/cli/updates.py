"""`retrain` and `show`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mentionary.cli.options import Format, FormatOption, open_registry
from mentionary.cli.output import counted, note, one_line, print_json, print_records, say

_SENSES_SHOWN = 20
_SNIPPET = 30


def retrain(
    mentions: Annotated[
        list[str] | None, typer.Argument(metavar="[MENTION]...", help="By default, every mention in the examples.")
    ] = None,
    examples: Annotated[
        Path | None, typer.Option(metavar="FILE", help='JSON lines of {"text", "links": [{"start", "end", "title"}]}.')
    ] = None,
    forget: Annotated[
        list[int] | None, typer.Option(metavar="EXAMPLE_ID", help="Withdraw an example. `show` lists the ids.")
    ] = None,
) -> None:
    """Teach mentions from examples, as one new release. No other mention changes."""
    from mentionary.updates import retrain as updates
    from mentionary.updates.examples import read_example_file

    done = updates.retrain(
        open_registry(), mentions or [], read_example_file(examples) if examples else [], forget or []
    )
    if done.left:
        say(f"Left {counted(done.left, 'span')} of other mentions.")
    for title in done.new_entities:
        note(f"{title!r} is not in the wiki, so it is a new entity.")
    if done.release is None:
        say("Nothing changed: the current release has learnt all of this already.")
    else:
        changes = f"{counted(done.added, 'example')} added, {done.forgotten:,} withdrawn"
        say(f"Release {done.release.id} is current: retrained {done.release.note}; {changes}.")


def show(mention: Annotated[str, typer.Argument(metavar="MENTION")], output: FormatOption = Format.table) -> None:
    """List a mention's senses, model versions and examples."""
    from mentionary.updates.show import describe_mention

    found = describe_mention(open_registry(), mention)
    if output is Format.json:
        print_json(found)
        return
    say(f"{one_line(mention)}, in release {found['release']}")
    senses = [sense | {"named_by": ", ".join(sense["named_by"])} for sense in found["senses"][:_SENSES_SHOWN]]
    _section("Senses", ("title", "links", "articles", "examples", "named_by"), senses)
    if (more := len(found["senses"]) - _SENSES_SHOWN) > 0:
        say(f"and {more:,} rarer ones, which --format json lists")
    metrics = "senses", "annotations", "examples", "accuracy", "prior_accuracy"
    _section("Model versions", ("version", "release", "current", "fingerprint", *metrics), found["versions"])
    examples = [
        each | {"id": str(each["id"]), "title": each["title"] or "(NIL)", "text": _snippet(each)}
        for each in found["examples"]
    ]
    _section("Examples", ("id", "active", "title", "text"), examples)


def _section(title: str, columns: tuple[str, ...], rows: list[dict[str, Any]]) -> None:
    say(f"\n{title}" + ("" if rows else ": none"))
    if rows:
        print_records(columns, rows)


def _snippet(example: dict[str, Any]) -> str:
    text, start, end = example["text"], example["start"], example["end"]
    return one_line(f"{text[max(0, start - _SNIPPET) : start]}[{text[start:end]}]{text[end : end + _SNIPPET]}")
