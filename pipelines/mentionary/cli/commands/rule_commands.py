"""`rule` and its subcommands overrule the models."""

from pathlib import Path
from typing import Annotated

import typer

from mentionary.cli.arguments import DryRun, Encoding, Format, FormatOption, OnFile, open_registry
from mentionary.cli.output import note, print_json, print_records, say
from mentionary.cli.previews import documents_on, print_outcome
from mentionary.records import Rule

rule = typer.Typer(help="Give corrections that hold on every text.", no_args_is_help=True, rich_markup_mode=None)

Phrase = Annotated[str, typer.Argument(metavar="PHRASE")]
Title = Annotated[str, typer.Argument(metavar="ENTITY", help="A title, its address, or a catalogue id.")]
ExactCase = Annotated[bool, typer.Option("--exact-case", help="Only where it is spelt just so.")]


@rule.command()
def always(
    phrase: Phrase,
    entity: Title,
    exact_case: ExactCase = False,
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
) -> None:
    """Link a phrase to an entity wherever it stands, unless inside a longer name."""
    _change([Rule("always", phrase, entity, exact_case=exact_case)], [], dry_run, on, encoding)


@rule.command()
def never(
    phrase: Phrase, exact_case: ExactCase = False, dry_run: DryRun = False, on: OnFile = None, encoding: Encoding = None
) -> None:
    """Link a phrase to nothing."""
    _change([Rule("never", phrase, exact_case=exact_case)], [], dry_run, on, encoding)


@rule.command()
def block(entity: Title, dry_run: DryRun = False, on: OnFile = None, encoding: Encoding = None) -> None:
    """Never answer with an entity."""
    _change([Rule("block", title=entity)], [], dry_run, on, encoding)


@rule.command()
def merge(
    entity: Title,
    into: Annotated[str, typer.Argument(metavar="INTO")],
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
) -> None:
    """Treat two entities as one, which has the second one's title."""
    _change([Rule("merge", title=entity, into_title=into)], [], dry_run, on, encoding)


@rule.command("import")
def import_rules(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
) -> None:
    """Add a table of rules, with the columns kind, phrase, entity, into and exact_case, as one release."""
    from mentionary.io.rule_files import read_rule_file

    _change(read_rule_file(file, encoding, note), [], dry_run, on, encoding)


@rule.command("list")
def show_rules(output: FormatOption = Format.table) -> None:
    """List the active rules, the oldest first."""
    from mentionary.updates.rules import list_rules

    rules = list_rules(open_registry())
    if output is Format.json:
        print_json(rules)
    elif rules:
        print_records(
            ("id", "kind", "phrase", "entity", "into", "exact_case", "gone"),
            (each | {"id": str(each["id"])} for each in rules),
        )
    else:
        say("There are no rules.")


@rule.command()
def remove(
    ids: Annotated[list[int], typer.Argument(metavar="ID...")],
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
) -> None:
    """Withdraw rules. `rule list` lists the ids."""
    _change([], ids, dry_run, on, encoding)


def _change(add: list[Rule], ids: list[int], dry_run: bool, on: Path | None, encoding: str | None) -> None:
    from mentionary.updates.rules import change_rules

    documents = documents_on(on, encoding)
    done = change_rules(open_registry(), add, ids, dry_run)
    added = f"rule {done.added[0].id} added" if len(done.added) == 1 else f"{len(done.added):,} rules added"
    print_outcome(done, f"{added}, {len(done.removed):,} removed", documents)
