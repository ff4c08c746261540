"""`build`, and its steps one by one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mentionary.cli.options import Format, FormatOption, open_registry
from mentionary.cli.output import counted, note, print_json, print_table, say
from mentionary.cli.progress import showing_progress
from mentionary.errors import MentionaryError
from mentionary.stages import STAGES

if TYPE_CHECKING:
    from mentionary.registry.records import Run
    from mentionary.registry.store import Registry

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Dump files, or folders of them.")]
Preset = Annotated[str | None, typer.Option(metavar="default|paper", help="By default, as in the current release.")]
Rebase = Annotated[bool, typer.Option("--rebase", help="Make the word weights anew, and retrain every model.")]
Corpus = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FILE", help="Unlabelled text for the document model: JSON lines, Parquet or a folder of .txt."
    ),
]
WordVectors = Annotated[Path | None, typer.Option(metavar="FILE", help="In word2vec's or GloVe's text form.")]
Until = Annotated[str | None, typer.Option(metavar="STAGE", help=f"Stop after {', '.join(STAGES)}.")]


def build(
    paths: Paths,
    corpus: Corpus = None,
    word_vectors: WordVectors = None,
    until: Until = None,
    preset: Preset = None,
    rebase: Rebase = False,
    output: FormatOption = Format.table,
) -> None:
    """Turn a dump into a release. Run it again to resume, or on a newer dump to refresh."""
    from mentionary.stages.plan import Request
    from mentionary.stages.report import summarise
    from mentionary.stages.runner import plan_of, plan_run, publish_run

    until = until and _known_stage(until)
    registry = open_registry(create=True, preset=preset)
    run = plan_run(registry, Request(paths, rebase, until, corpus or (), word_vectors))
    planned = plan_of(registry, run).stages
    stages = STAGES[: STAGES.index(until) + 1] if until else planned
    run = _run_stages(registry, run, stages)
    release = publish_run(registry, run.id) if stages == planned else None
    report = summarise(registry, run, release)
    if output is Format.json:
        print_json(report)
    else:
        _print_report(report, stages[-1])


def plan(
    paths: Paths,
    corpus: Corpus = None,
    word_vectors: WordVectors = None,
    until: Until = None,
    preset: Preset = None,
    rebase: Rebase = False,
) -> None:
    from mentionary.stages.plan import Request
    from mentionary.stages.runner import plan_run

    request = Request(paths, rebase, until and _known_stage(until), corpus or (), word_vectors)
    print_json({"run": plan_run(open_registry(create=True, preset=preset), request).id}, None)


def stage(name: str, run: int) -> None:
    from mentionary.registry.runs import read_run
    from mentionary.stages.runner import plan_of

    registry, name = open_registry(), _known_stage(name)
    found = read_run(registry, run)
    is_planned = name in plan_of(registry, found).stages
    print_json(_run_stages(registry, found, (name,)).report[name] if is_planned else {"planned": False}, None)


def publish(run: int) -> None:
    from mentionary.registry.runs import read_run
    from mentionary.stages.report import summarise
    from mentionary.stages.runner import publish_run

    registry = open_registry()
    print_json(summarise(registry, read_run(registry, run), publish_run(registry, run)), None)


def _known_stage(name: str) -> str:
    if name.lower() not in STAGES:
        raise MentionaryError(f"There is no stage {name!r}. The stages are {', '.join(STAGES)}.")
    return name.lower()


def _run_stages(registry: "Registry", run: "Run", stages: tuple[str, ...]) -> "Run":
    from mentionary.stages.cluster import Cluster
    from mentionary.stages.runner import run_one

    try:
        with Cluster(registry.settings) as cluster:
            for name in stages:
                with showing_progress(name) as progress:
                    run = run_one(registry, run.id, name, cluster, progress)
                report = run.report[name]
                note(f"{name}: " + ("done before" if report["reused"] else f"done in {report['seconds']} s"))
    except KeyboardInterrupt:
        note("Stopped. The same command goes on from the finished partitions.")
        raise
    return run


def _print_report(report: dict[str, Any], last_stage: str) -> None:
    print_table(
        ("figure", "count"), [*report["figures"].items(), *(("dropped: " + k, n) for k, n in report["dropped"].items())]
    )
    for advice in report["advice"]:
        note(advice)
    if report["release"] is None:
        say(f"\nStopped after {last_stage}, with no release. Run it without --until to go on.")
    else:
        trained = counted(report["models_trained"], "model")
        say(f"\nRelease {report['release']} is current: {trained} trained, {report['models_reused']:,} reused.")
