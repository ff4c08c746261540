"""`evaluate` and `calibrate` compare a release's answers with labelled text."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from mentionary.cli.arguments import (
    Encoding,
    Format,
    FormatOption,
    MethodOption,
    ReleaseOption,
    ThresholdOption,
    open_chosen_release,
    open_registry,
    spot_option,
)
from mentionary.cli.output import note, print_json, print_records, print_table, say
from mentionary.errors import MentionaryError
from mentionary.records import Method, Spot

if TYPE_CHECKING:
    from mentionary.evaluation.judge import Scored

_COLUMNS = {
    "accuracy": "accuracy", "precision": "precision", "micro F1": "micro_f1", "macro F1": "macro_f1",
    "mention mean": "mention_mean", "ceiling": "ceiling", "NIL accuracy": "nil_accuracy",
    "calibration error": "calibration_error",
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
    page: Annotated[Path | None, typer.Option("--report", metavar="FILE", help="Also write an HTML page.")] = None,
    encoding: Encoding = None,
) -> None:
    """Score a release against gold files, with the most common sense beside it."""
    from mentionary.core.options import METHODS, Options, checked_options, methods_of
    from mentionary.evaluation.judge import Judge

    def options_among(methods: tuple[Method, ...]) -> Options:
        return checked_options(
            methods, cast(Method | None, method), cast(Spot, spot or "all"), threshold or 0, top_k, False
        )

    if page:
        _expect_free(page, [*gold, predictions])
    how: dict[str, Any] = {"method": "predictions"}
    if predictions:
        scored = _score_predictions(gold, predictions, options_among(METHODS).threshold, release, encoding)
    else:
        number, snapshot = open_chosen_release(release)
        options, judge = options_among(methods_of(snapshot.build)), Judge(snapshot.kb, encoding)
        if threshold is None:
            options = options._replace(threshold=snapshot.threshold)
        how = {"release": number, "method": options.method, "threshold": options.threshold}
        how |= {"spot": spot, "top_k": top_k or None}
        scored = [judge.score_release(path, snapshot, options, spot is not None) for path in gold]
    for each in scored:
        each.report.update(how)
    if page:
        from mentionary.evaluation.html_report import render_page

        page.write_bytes(render_page(scored))
    if output is Format.json:
        print_json([each.report for each in scored])
    else:
        _print_reports([each.report for each in scored], bool(spot or predictions))


def calibrate(
    gold: Annotated[list[Path] | None, typer.Argument(metavar="[GOLD]...", help="As for `evaluate`.")] = None,
    spot: Annotated[str | None, spot_option("Calibrate for raw text. The gold must mark every such mention.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the scores and threshold as built.")] = False,
    encoding: Encoding = None,
    output: FormatOption = Format.table,
) -> None:
    """Adapt the scores and the default threshold to your domain, as a new release."""
    from mentionary.core.options import METHODS, checked_options
    from mentionary.evaluation.gold import flaw_lines
    from mentionary.updates import adaptation as adapting

    if bool(gold) == reset:
        raise MentionaryError("Give either gold files or --reset.")
    checked_options(METHODS, None, cast(Spot, spot or "all"), 0, 0, False)
    registry = open_registry()
    if gold:
        found = adapting.calibrate(registry, gold, cast(Spot | None, spot), encoding)
    else:
        found = {"release": adapting.publish_adaptation(registry, registry.release(), None, "as built").id}
    if output is Format.json:
        print_json(found)
        return
    if gold:
        for path, each in found["gold"].items():
            for line in flaw_lines(each["flaws"], each["flaw_places"]):
                note(f"{Path(path).name}: {line}")
        rows = ({"method": method} | each for method, each in found["methods"].items())
        print_records(("method", "answers", "error_before", "error_after"), rows)
    say(f"Release {found['release']} is current" + (f", with the threshold {found['threshold']}." if gold else "."))


def _expect_free(page: Path, inputs: list[Path | None]) -> None:
    """Where the report's name was forgotten, the first gold file stands in its place."""
    from mentionary.evaluation.html_report import is_report
    from mentionary.io.output_files import expect_apart

    expect_apart("--report", page, inputs)
    if page.is_dir() or not page.parent.is_dir():
        raise MentionaryError(f"The report cannot be written to {page}. Name a new file in a folder that exists.")
    if page.is_file() and page.stat().st_size and not is_report(page):
        raise MentionaryError(f"--report would overwrite {page}, which is no earlier report. Name a new file.")


def _score_predictions(
    gold: list[Path], path: Path, threshold: float, release: int | None, encoding: str | None
) -> list["Scored"]:
    from mentionary.evaluation.judge import Judge, read_predictions
    from mentionary.registry.queries import NoRelease

    try:
        judge = Judge(open_chosen_release(release)[1].kb, encoding)
    except NoRelease:
        note("There is no release, so titles are compared without following redirects.")
        judge = Judge(None, encoding)
    predictions = read_predictions(path)
    return [judge.score_predictions(each, predictions, threshold) for each in gold]


def _print_reports(reports: list[dict[str, Any]], is_raw_text: bool) -> None:
    from mentionary.evaluation.gold import flaw_lines

    rows, raw_rows = [], []
    for report in reports:
        name = Path(report["gold"]).name
        rows.append([name, report["mentions"], report["method"], *map(report.get, _COLUMNS.values())])
        if report["method"] != "prior" and "prior" in report:
            rows.append(["", None, "prior", *map(report["prior"].get, _COLUMNS.values())])
        for task in "spotting", "end_to_end":
            raw_rows += [[name, task.replace("_", " "), match, *each.values()] for match, each in report[task].items()]
        for line in flaw_lines(report["flaws"], report["flaw_places"]):
            note(f"{name}: {line}")
    print_table(["gold", "mentions", "method", *_COLUMNS], rows)
    if typed := [
        (Path(each["gold"]).name, each["type_accuracy"]) for each in reports if each["type_accuracy"] is not None
    ]:
        say("")
        print_table(["gold", "type accuracy"], typed)
    if is_raw_text:
        say("")
        print_table(["gold", "task", "spans", "precision", "recall", "F1"], raw_rows)
