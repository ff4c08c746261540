"""`retrain` teaches by examples, and `show` and `suggest` help to choose them."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from mentionary.cli.arguments import (
    DryRun,
    Encoding,
    Format,
    FormatOption,
    OnFile,
    open_chosen_release,
    open_registry,
    spot_option,
)
from mentionary.cli.output import counted, note, one_line, print_json, print_records, print_table, say
from mentionary.cli.previews import documents_on, print_outcome
from mentionary.records import Spot

_SENSES_SHOWN = _ANSWERS_SHOWN = 20
_SNIPPET = 30
_ANSWERS_NAMED = 3


def retrain(
    mentions: Annotated[
        list[str] | None, typer.Argument(metavar="[MENTION]...", help="By default, every mention in the examples.")
    ] = None,
    examples: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A line each, as in `The [[Monty Python|Python]] troupe`, or as JSON."),
    ] = None,
    forget: Annotated[
        list[int] | None, typer.Option(metavar="EXAMPLE_ID", help="Withdraw an example. `show` lists the ids.")
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="The examples' texts mark every mention, so the rest is no mention.")
    ] = False,
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
) -> None:
    """Teach mentions from examples, as one new release. No other mention's model changes."""
    from mentionary.io.example_files import read_example_file
    from mentionary.updates import retrain as updates

    lines, documents = read_example_file(examples, encoding) if examples else [], documents_on(on, encoding)
    done = updates.retrain(open_registry(), mentions or [], lines, forget or [], dry_run, complete)
    if done.left:
        say(f"Left {counted(done.left, 'span')} of other mentions.")
    if answers := [
        (each.context, each.before or "(NIL)", each.after or "(NIL)") for each in done.answers[:_ANSWERS_SHOWN]
    ]:
        print_table(("example", "before", "after"), answers)
    retrained = f"retrained {done.release.note}; " if done.release else ""
    print_outcome(done, f"{retrained}{counted(done.added, 'example')} added, {done.forgotten:,} withdrawn", documents)


def show(mention: Annotated[str, typer.Argument(metavar="MENTION")], output: FormatOption = Format.table) -> None:
    """List a mention's senses, model versions and examples."""
    from mentionary.updates.preview import in_context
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
    if found["rules"]:
        _section("Rules", ("id", "kind", "phrase", "entity", "into", "exact_case"), found["rules"])
    metrics = "senses", "annotations", "examples", "accuracy", "prior_accuracy"
    _section("Model versions", ("version", "release", "current", "status", "fingerprint", *metrics), found["versions"])
    examples = [
        each
        | {
            "id": str(each["id"]),
            "title": each["title"] or ("(unmarked)" if each["is_unmarked"] else "(NIL)"),
            "text": in_context(each["text"], each["start"], each["end"], _SNIPPET),
        }
        for each in found["examples"]
    ]
    _section("Examples", ("id", "active", "title", "text"), examples)


def suggest(
    corpus: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Texts, in any form that `link` reads, or the `archive`.")
    ],
    mentions: Annotated[int, typer.Option(metavar="N", min=1, help="How many mentions to list.")] = 20,
    examples: Annotated[int, typer.Option(metavar="K", min=1, help="How many uses of each.")] = 3,
    spot: Annotated[str, spot_option("What to look for.")] = "names",
    encoding: Encoding = None,
) -> None:
    """List what is most worth correcting in your texts, each with a rule, or with examples to correct for `retrain`."""
    from mentionary.core.options import checked_options, methods_of
    from mentionary.io.corpora import texts_in
    from mentionary.io.rule_files import rule_command
    from mentionary.updates import suggest as updates

    _, snapshot = open_chosen_release()
    options = checked_options(methods_of(snapshot.build), None, cast(Spot, spot), snapshot.threshold, 0, False)
    texts = (text for path in corpus for text in texts_in(path, updates.TEXT_CHARACTERS, encoding, note))
    suggestions = updates.suggest(snapshot, texts, options, mentions, examples)
    # For editing by hand, so with its accents, unless a terminal would act on what the texts hold.
    is_ascii = sys.stdout.isatty() or (sys.stdout.encoding or "utf-8").lower() != "utf-8"
    for each in suggestions:
        now = ", ".join(f"{title or 'NIL'} ({count:,})" for title, count in each.answers[:_ANSWERS_NAMED])
        note(f"{each.mention}: {each.kind}, {counted(each.uses, 'use')} in {counted(each.texts, 'text')}, now {now}")
        if each.rule:
            note(f"    {rule_command(each.rule)}")
        for example in each.examples:
            print(json.dumps(example, ensure_ascii=is_ascii))
    note(
        "Run the rules that are right. In the examples, correct each title or delete its line, and run "
        "`mentionary retrain --examples FILE`."
        if suggestions
        else "The linker is sure of every mention that it found."
    )


def _section(title: str, columns: tuple[str, ...], rows: list[dict[str, Any]]) -> None:
    say(f"\n{title}" + ("" if rows else ": none"))
    if rows:
        print_records(columns, rows)
