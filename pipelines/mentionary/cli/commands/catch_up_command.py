"""`catch-up` brings the pages that have changed since the dump into a release."""

import sys
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mentionary.cli.arguments import DryRun, Encoding, Format, FormatOption, OnFile, open_registry
from mentionary.cli.output import counted, note, one_line, print_json, say
from mentionary.cli.previews import documents_on, print_altered_links, print_outcome
from mentionary.errors import MentionaryError, Unavailable
from mentionary.records import Document

if TYPE_CHECKING:
    from mentionary.build.catch_up import CatchUpOutcome

_LONGEST_PAUSE = 7 * 86_400


def catch_up(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="MediaWiki XML, from Special:Export or a daily dump."),
    ] = None,
    api: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask this api.php. By default, MENTIONARY_API_URL.")
    ] = None,
    title: Annotated[
        list[str] | None, typer.Option("--title", metavar="TITLE", help="Fetch just this page, at once.")
    ] = None,
    every: Annotated[float | None, typer.Option(metavar="SECONDS", help="Keep going, with such a pause.")] = None,
    settle: Annotated[
        int | None,
        typer.Option(metavar="SECONDS", min=0, max=86_400, help="How long an edit has to stand. By default, 300."),
    ] = None,
    skip_gap: Annotated[
        bool, typer.Option("--skip-gap", help="Go on although the wiki has forgotten some changes.")
    ] = False,
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
    output: FormatOption = Format.table,
) -> None:
    """Take in the pages that have been written, edited, moved or deleted since the dump."""
    from mentionary.build import catch_up as catching

    if files and (api or title or every is not None or settle is not None or skip_gap):
        raise MentionaryError("Give either files, or the options that ask the wiki's API.")
    if every is not None and (dry_run or on or not 0 < every <= _LONGEST_PAUSE):
        raise MentionaryError("--every takes some seconds, up to a week's, and goes with neither --dry-run nor --on.")
    registry, documents = open_registry(settle_seconds=settle), documents_on(on, encoding)
    if files:
        _report([catching.catch_up_with_files(registry, files, dry_run, note)], output, documents)
        return
    wiki = catching.api_at(registry.settings, api, note)
    ask = partial(catching.catch_up_with_wiki, registry, wiki, title or (), skip_gap, dry_run, note)
    if every is None:
        _report(ask(), output, documents)
        return
    while True:
        try:
            _report(ask(), output, None, indent=None)
        except (Unavailable, catching.Refused) as error:  # the wiki may come back, or be repaired
            note(f"Error: {error}")
        sys.stdout.flush()
        time.sleep(every)


def _report(
    outcomes: Iterable["CatchUpOutcome"], output: Format, documents: Iterator[Document] | None, indent: int | None = 2
) -> None:
    """People hear of each round as it ends. Programs get one document for all."""
    from mentionary.build.catch_up import together
    from mentionary.updates.preview import altered_links

    done = together(_print(each) if output is Format.table else each for each in outcomes)
    links = {} if documents is None else {"links": altered_links(done.versions, documents)}
    if output is Format.json:
        print_json(done.to_json() | links, indent)
    elif links:
        print_altered_links(links["links"])
    done.expect_passed()


def _print(done: "CatchUpOutcome") -> "CatchUpOutcome":
    report = done.to_json()
    for kind, titles in report["titles"].items():
        more = report["pages"][kind] - len(titles)
        say(f"{kind}: {one_line('; '.join(titles))}" + f" and {more:,} more" * (more > 0))
    for reason, count in report["dropped"].items():
        note(f"passed over: {count:,} x {reason}")
    if done.waiting:
        note(f"Left to settle: {counted(done.waiting, 'page')}.")
    if not (done.verdict and done.verdict.reasons):
        print_outcome(done, f"{done.summary}; {counted(report['models_trained'], 'model')} trained", None)
    return done
