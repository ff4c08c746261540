"""`experiment` reruns the papers' tables on a release."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mentionary.cli.arguments import Format, FormatOption, ReleaseOption, open_registry
from mentionary.cli.output import note, print_json, print_table, say
from mentionary.errors import MentionaryError
from mentionary.experiments import FIRST_PAPER, SECOND_PAPER
from mentionary.extras import need
from mentionary.progress import showing_progress

_NAMES = ", ".join(FIRST_PAPER | SECOND_PAPER)


def experiment(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help=f"By default all: {_NAMES}.")] = None,
    mentions: Annotated[int, typer.Option(metavar="N", min=1, help="First paper: how many mentions to draw.")] = 1000,
    gold: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Second paper: also measure on this.")] = None,
    seeds: Annotated[int, typer.Option(metavar="K", min=1, help="Second paper: runs of each model.")] = 3,
    seed: Annotated[int, typer.Option(metavar="S", min=0, max=2**31, help="The same seed gives the same figures.")] = 0,
    recorded: Annotated[bool, typer.Option("--recorded", help="Show earlier results, and run nothing.")] = False,
    release: ReleaseOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Rerun the two papers' tables and figures on this wiki, and record them in the registry."""
    from mentionary.registry.experiment_results import read_experiments

    names = [name.lower() for name in names or ()]
    if unknown := set(names) - (FIRST_PAPER | SECOND_PAPER).keys():
        raise MentionaryError(f"There is no experiment {min(unknown)!r}. Choose from {_NAMES}.")
    registry = open_registry()
    if recorded:
        results = [each for each in read_experiments(registry) if each["name"] in names or not names]
        results = [each for each in results if release in (None, each["release"])]
    else:
        need("build")
        from mentionary.experiments.run import ExperimentSettings, run_experiments

        with showing_progress("experiment") as progress:
            wanted = ExperimentSettings(seed, mentions, seeds, gold or ())
            results = list(run_experiments(registry, registry.release(release), names, wanted, progress, note))
    if output is Format.json:
        print_json(results)
        return
    for each in results:
        _print_result(each)


def _print_result(result: dict[str, Any]) -> None:
    name, rows = result["name"], result["rows"]
    place = f"first paper's {FIRST_PAPER[name]}" if name in FIRST_PAPER else f"second paper's {SECOND_PAPER[name]}"
    say(f"\n{name}: the {place}, on release {result['release']} (experiment {result['id']})")
    columns = list(dict.fromkeys(column for row in rows for column in row))
    if rows:
        print_table(columns, ([row.get(column) for column in columns] for row in rows))
