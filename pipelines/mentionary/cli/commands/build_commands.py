"""`build` makes a release from a dump, and its steps can be run one by one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mentionary.build import STAGES
from mentionary.cli.arguments import Encoding, Format, FormatOption, open_registry
from mentionary.cli.commands.catalogue_commands import changed, print_as_json
from mentionary.cli.commands.release_commands import verdict_lines
from mentionary.cli.output import counted, note, print_json, print_table, say
from mentionary.cli.previews import print_outcome
from mentionary.errors import MentionaryError
from mentionary.extras import need
from mentionary.progress import showing_progress

if TYPE_CHECKING:
    from mentionary.registry.queries import Registry
    from mentionary.registry.rows import Release, Run

Paths = Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", help="Dump files, or folders of them.")]
Date = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="With --wiki: the dump of this date.")]
PresetOption = Annotated[
    str | None, typer.Option(metavar="default|paper", help="By default, as in the current release.")
]
Rebase = Annotated[bool, typer.Option("--rebase", help="Make the word weights anew, and retrain every model.")]
CorpusOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Your own unlabelled texts to learn from, in any form that `link` reads."),
]
WordVectorsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="In word2vec's or GloVe's text form.")]
TypesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table of the types of some titles, templates or categories.")
]
Until = Annotated[str | None, typer.Option(metavar="STAGE", help=f"Stop after {', '.join(STAGES)}.")]


def build(
    paths: Paths = None,
    wiki: Annotated[str | None, typer.Option(metavar="NAME", help="Download this wiki's newest complete dump.")] = None,
    date: Date = None,
    mirror: Annotated[str | None, typer.Option(metavar="URL", help="With --wiki: a mirror of the dump site.")] = None,
    corpus: CorpusOption = None,
    word_vectors: WordVectorsOption = None,
    until: Until = None,
    preset: PresetOption = None,
    rebase: Rebase = False,
    types: TypesOption = None,
    encoding: Encoding = None,
    output: FormatOption = Format.table,
) -> None:
    """Turn a dump into a release. Run it again to resume, or on a newer dump to refresh.

    With --corpus and no dump, train only the document model, and teach the catalogue.
    """
    need("build")
    from mentionary.build.plan import Request
    from mentionary.build.report import summarise
    from mentionary.build.runner import plan_of, plan_run, publish_run

    until = until and _known_stage(until)
    if (paths and wiki) or not (paths or wiki or corpus or word_vectors or until):
        raise MentionaryError("Give either dump files or --wiki NAME.")
    if (date or mirror) and not wiki:
        raise MentionaryError("--date and --mirror say what --wiki downloads. Give --wiki NAME, or leave them out.")
    registry, dated = open_registry(create=True, preset=preset, mirror=mirror), None
    if corpus and not (paths or wiki or word_vectors or until or types or rebase) and _has_only_a_catalogue(registry):
        return _teach_catalogue(registry, corpus, encoding, output)
    if wiki:
        folder, dated = _download(registry, wiki, date)
        paths = [folder]
    run = plan_run(
        registry, Request(paths or (), rebase, until, corpus or (), word_vectors, dated, types, encoding), note
    )
    planned = plan_of(registry, run).stages
    stages = planned[: planned.index(until) + 1] if until else planned
    run = _run_stages(registry, run, stages)
    release = publish_run(registry, run.id) if stages == planned else None
    report = summarise(registry, run, release)
    if output is Format.json:
        print_json(report)
    else:
        _print_report(report, stages[-1])
    _fail_if_refused(release)


def download(wiki: str, date: Date = None) -> None:
    folder, dated = _download(open_registry(create=True), wiki, date)
    print_json({"path": str(folder), "date": dated}, None)


def plan(
    paths: Paths = None,
    date: Date = None,
    corpus: CorpusOption = None,
    word_vectors: WordVectorsOption = None,
    until: Until = None,
    preset: PresetOption = None,
    rebase: Rebase = False,
    types: TypesOption = None,
) -> None:
    from mentionary.build.plan import Request
    from mentionary.build.runner import plan_run

    request = Request(paths or (), rebase, until and _known_stage(until), corpus or (), word_vectors, date, types)
    print_json({"run": plan_run(open_registry(create=True, preset=preset), request, note).id}, None)


def stage(name: str, run: int) -> None:
    from mentionary.build.runner import plan_of
    from mentionary.registry.runs import read_run

    registry, name = open_registry(), _known_stage(name)
    found = read_run(registry, run)
    is_planned = name in plan_of(registry, found).stages
    print_json(_run_stages(registry, found, (name,)).report[name] if is_planned else {"planned": False}, None)


def gate(run: int) -> None:
    from mentionary.build.runner import GATE, gate_run, publish_run

    registry = open_registry()
    verdict = gate_run(registry, run).report[GATE]
    for line in verdict_lines(verdict):
        note(line)
    if verdict["reasons"]:
        _fail_if_refused(publish_run(registry, run))
    print_json(verdict, None)


def publish(run: int) -> None:
    from mentionary.build.report import summarise
    from mentionary.build.runner import publish_run
    from mentionary.registry.runs import read_run

    registry = open_registry()
    _fail_if_refused(release := publish_run(registry, run))
    for advice in summarise(registry, read_run(registry, run), release)["advice"]:
        note(advice)
    note(_published(release.id, release.models_trained, release.models_reused))
    print_json(
        {"release": release.id, "models_trained": release.models_trained, "models_reused": release.models_reused}, None
    )


def _has_only_a_catalogue(registry: "Registry") -> bool:
    from mentionary.linking.opening import build_of

    return bool((current := registry.current()) and build_of(registry, current).is_blank)


def _teach_catalogue(registry: "Registry", corpus: list[Path], encoding: str | None, output: Format) -> None:
    from mentionary.updates.catalogues.loading import CatalogueRequest

    done = changed(registry, CatalogueRequest(), corpus, encoding)
    if output is Format.json:
        print_as_json(done)
    else:
        print_outcome(done, "the catalogue has learnt from the corpus", None)


def _download(registry: "Registry", wiki: str, date: str | None) -> tuple[Path, str]:
    from mentionary.build.fetch import fetch_dump, parse_date

    with showing_progress("download") as progress:
        folder, day = fetch_dump(registry, wiki, parse_date(date) if date else None, progress, note)
    return folder, day.isoformat()


def _fail_if_refused(release: "Release | None") -> None:
    if release and release.gate and release.status == "refused":
        raise MentionaryError(
            f"The gate refused release {release.id}, so release {release.parent} stays current: "
            f"{'; '.join(release.gate['reasons'])}. See `mentionary diff {release.id}`; "
            f"`mentionary promote {release.id}` publishes it all the same."
        )


def _known_stage(name: str) -> str:
    if name.lower() not in STAGES:
        raise MentionaryError(f"There is no stage {name!r}. The stages are {', '.join(STAGES)}.")
    return name.lower()


def _run_stages(registry: "Registry", run: "Run", stages: tuple[str, ...]) -> "Run":
    from mentionary.build.executor.cluster import Cluster
    from mentionary.build.runner import run_one

    try:
        with Cluster(registry.settings, note) as cluster:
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
    for line in verdict_lines(report["gate"]) if report["gate"] else ():
        note(line)
    if report["release"]:
        say("\n" + _published(report["release"], report["models_trained"], report["models_reused"]))
    elif not report["refused"]:
        say(f"\nStopped after {last_stage}, with no release. Run it without --until to go on.")


def _published(release: int, trained: int, reused: int) -> str:
    return f"Release {release} is current: {counted(trained, 'model')} trained, {reused:,} reused."
