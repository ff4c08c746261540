"""`evaluate`."""

from pathlib import Path
from typing import Annotated, Any, cast

import typer

from mentionary.cli.options import (
    Format,
    FormatOption,
    MethodOption,
    ReleaseOption,
    ThresholdOption,
    open_registry,
    spot_option,
)
from mentionary.cli.output import note, print_json, print_table
from mentionary.linking.records import Method, Spot

_COLUMNS = {
    "accuracy": "accuracy", "precision": "precision", "micro F1": "micro_f1", "macro F1": "macro_f1",
    "mention mean": "mention_mean", "ceiling": "ceiling",
}  # fmt: skip


def evaluate(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="JSON lines, ZELDA, WNED, NIF or AIDA-CoNLL.")],
    output: FormatOption = Format.table,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these stored results instead.")
    ] = None,
    method: MethodOption = None,
    spot: Annotated[str | None, spot_option("Spot the mentions, instead of taking the gold spans.")] = None,
    threshold: ThresholdOption = None,
    top_k: Annotated[int, typer.Option(metavar="K", help="Count only the K best candidates in the ceiling.")] = 0,
    release: ReleaseOption = None,
) -> None:
    """Score a release against gold files, with the most common sense beside it."""
    from mentionary.evaluation.evaluate import Judge
    from mentionary.linking.linker import open_snapshot
    from mentionary.linking.pipeline import METHODS, Options, checked_options, methods_of

    def options_among(methods: tuple[Method, ...]) -> Options:
        return checked_options(
            methods, cast(Method | None, method), cast(Spot, spot or "all"), threshold or 0, top_k, False
        )

    if predictions:
        reports = _score_predictions(gold, predictions, options_among(METHODS).threshold, release)
    else:
        registry = open_registry()
        found = registry.release(release)
        snapshot = open_snapshot(registry, found)
        options = options_among(methods_of(snapshot.build))
        if threshold is None:
            options = options._replace(threshold=registry.base(found.base).threshold)
        judge, how = (
            Judge(snapshot.build),
            {"release": found.id, "method": options.method, "threshold": options.threshold},
        )
        reports = [judge.score_release(path, snapshot, options, spot is not None) | how for path in gold]
    if output is Format.json:
        print_json(reports)
    else:
        _print_reports(reports)


def _score_predictions(gold: list[Path], path: Path, threshold: float, release: int | None) -> list[dict[str, Any]]:
    from mentionary.evaluation.evaluate import Judge, read_predictions
    from mentionary.linking.linker import build_of
    from mentionary.registry.store import NoRelease

    try:
        registry = open_registry()
        judge = Judge(build_of(registry, registry.release(release)))
    except NoRelease:
        note("There is no release, so titles are compared without following redirects.")
        judge = Judge(None)
    predictions = read_predictions(path, threshold)
    return [judge.score_predictions(each, predictions) | {"method": "predictions"} for each in gold]


def _print_reports(reports: list[dict[str, Any]]) -> None:
    rows = []
    for report in reports:
        name = Path(report["gold"]).name
        rows.append([name, report["mentions"], report["method"], *map(report.get, _COLUMNS.values())])
        if report["method"] != "prior" and "prior" in report:
            rows.append(["", None, "prior", *map(report["prior"].get, _COLUMNS.values())])
        for flaw, count in report["flaws"].items():
            note(f"{name}: {count:,} x {flaw}")
    print_table(["gold", "mentions", "method", *_COLUMNS], rows)
