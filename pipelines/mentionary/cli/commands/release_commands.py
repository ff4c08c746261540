"""The commands that list, compare, undo, keep, check and upgrade a home's releases."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

import typer

from mentionary.cli.arguments import DryRun, Encoding, Format, FormatOption, OnFile, open_chosen_release, open_registry
from mentionary.cli.output import counted, note, one_line, print_json, print_records, print_table, say
from mentionary.cli.previews import documents_on, print_altered_links, print_outcome
from mentionary.errors import MentionaryError

_MOVES_SHOWN = 5


def releases(output: FormatOption = Format.table) -> None:
    """List the releases, newest first."""
    from mentionary.registry.moves import overrulings
    from mentionary.registry.queries import NoRelease
    from mentionary.releases.lag import described_lag

    try:
        registry = open_registry()
        current, found = registry.current(), registry.releases()
    except NoRelease as error:
        note(str(error))
        current, found = None, []
    rows = [
        {
            "id": each.id,
            "current": each == current,
            **asdict(each),
            "created": each.created.isoformat(timespec="seconds"),
        }
        for each in found
    ]
    if output is Format.json:
        print_json(rows)
    elif rows:
        columns = "id", "current", "kind", "status", "pinned", "parent", "created", "models_trained", "models_reused"
        print_records((*columns, "note"), map(_with_reasons, rows))
        for move in overrulings(registry, _MOVES_SHOWN):
            say(f"{move.created:%Y-%m-%d %H:%M} UTC: {move.kind} from release {move.previous} to {move.release}")
        if lag := current and described_lag(current):
            say(lag)


def rollback(
    mention: Annotated[
        str | None, typer.Option("--mention", metavar="MENTION", help="Take back only this mention.")
    ] = None,
    to: Annotated[
        int | None, typer.Option(metavar="N", help="The release to go back to. By default, one step.")
    ] = None,
    build: Annotated[
        bool, typer.Option("--build", help="Undo the last build alone, and keep later corrections.")
    ] = False,
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
) -> None:
    """Go back to an earlier release, undo the last build, or take one mention back."""
    from mentionary.releases.rollback import roll_back, roll_back_build, roll_back_mention

    if build and (mention is not None or to is not None):
        raise MentionaryError("--build undoes the last build, and takes neither --mention nor --to.")
    registry, documents = open_registry(), documents_on(on, encoding)
    if build:
        done = roll_back_build(registry, dry_run=dry_run)
    elif mention is None:
        done = roll_back(registry, to, dry_run=dry_run)
    else:
        done = roll_back_mention(registry, mention, to, dry_run=dry_run)
    print_outcome(done, done.summary, documents)


def diff(
    first: Annotated[
        int | None, typer.Argument(metavar="[OLD]", help="By default, the one that NEW was made from.")
    ] = None,
    second: Annotated[int | None, typer.Argument(metavar="[NEW]", help="By default, the current release.")] = None,
    output: FormatOption = Format.table,
    on: OnFile = None,
    encoding: Encoding = None,
) -> None:
    """Show what changed between two releases."""
    from mentionary.releases.diff import compare, listing

    found = compare(open_registry(), first, second, documents_on(on, encoding))
    if output is Format.json:
        print_json(found)
        return
    say(f"From release {found['from']} to release {found['to']}")
    for name, (old, new) in found["settings"].items():
        say(f"{name.replace('_', ' ')}: {old} -> {new}")
    rows = [(name, each["count"], one_line(listing(each))) for name, each in found["changes"].items() if each["count"]]
    if rows:
        print_table(("change", "count", "such as"), rows)
    else:
        say("No entity, mention, model, example, rule or catalogue row differs.")
    if on:
        print_altered_links(found["links"])


def promote(
    release: Annotated[int | None, typer.Argument(metavar="[N]", help="By default, the newest.")] = None,
) -> None:
    """Publish a build or a catch-up that the gate refused."""
    from mentionary.releases import promote as updates

    promoted, notes = updates.promote(open_registry(), release)
    for line in notes:
        note(line)
    say(f"Release {promoted.id} is current.")


def pin(
    release: Annotated[int, typer.Argument(metavar="N")],
    remove: Annotated[bool, typer.Option("--remove", help="Take the pin away.")] = False,
) -> None:
    """Keep a release from ever being cleaned up."""
    from mentionary.releases import promote as updates

    updates.pin(open_registry(), release, not remove)
    say(f"Release {release} is {'no longer ' * remove}pinned.")


def cleanup(
    keep: Annotated[
        int,
        typer.Option(
            metavar="K", min=1, help="Keep the K newest builds, K catch-ups, and K versions of the catalogue."
        ),
    ] = 3,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    output: FormatOption = Format.table,
) -> None:
    """Remove the files that no kept release or unfinished build needs."""
    from mentionary.releases.cleanup import clean_up, freed_lines

    cleaned = clean_up(open_registry(), keep, dry_run)
    builds = [each._asdict() for each in cleaned.builds]
    report = {"dry_run": dry_run, "releases": cleaned.releases, "bytes": cleaned.sizes, "builds": builds}
    if output is Format.json:
        print_json(report)
        return
    for line in freed_lines(report):
        say(line)
    verb, megabytes = "Would remove" if dry_run else "Removed", sum(cleaned.sizes.values()) / 10**6
    say(f"{verb} {counted(len(cleaned.releases), 'release')} and {megabytes:,.1f} MB.")


def verify(
    release: Annotated[int | None, typer.Option(metavar="N", help="By default, every release that is kept.")] = None,
    output: FormatOption = Format.table,
) -> None:
    """Read every stored file, and name those that are missing or damaged."""
    from mentionary.linking.exports import export_folder, faults_in_export, is_export
    from mentionary.releases import verify as updates
    from mentionary.settings import load_settings

    if is_export(settings := load_settings()):
        home = export_folder(settings)
        faults, cure = [updates.fault_at(path, True) for path in faults_in_export(home)], "Copy the export again."
    else:
        faults = updates.verify(open_registry(), release)
        is_current = any(each.in_current_release for each in faults)
        cure = "Build again, or restore a backup." if is_current else "Restore a backup, or run `mentionary cleanup`."
    if output is Format.json:
        print_json([each._asdict() for each in faults])
    else:
        for path, fault, is_current in faults:
            say(f"{fault}: {one_line(path)}" + " (not in the current release)" * (not is_current))
    if faults:
        raise MentionaryError(f"{counted(len(faults), 'file')} missing or damaged, such as {faults[0].path}. {cure}")
    note("Every file is whole.")


def move_registry() -> None:
    """Move the home's SQLite registry into the empty database that MENTIONARY_DATABASE_URL names."""
    from mentionary.registry import transfer
    from mentionary.registry.database import OldSchema
    from mentionary.settings import load_settings
    from mentionary.upgrade.old_homes import open_upgraded

    settings = load_settings()
    try:
        count = transfer.move_registry(settings)
    except OldSchema:
        open_upgraded(settings.model_copy(update={"database_url": None}))
        count = transfer.move_registry(settings)
    say(f"The registry has moved, with {counted(count, 'release')}. Keep MENTIONARY_DATABASE_URL set from now on.")


def upgrade(
    skip_damaged: Annotated[
        bool, typer.Option("--skip-damaged", help="Go on without the files that are missing or damaged.")
    ] = False,
) -> None:
    """Bring a home from an earlier Mentionary to today's format. Any command that opens it does so too."""
    from mentionary.linking.exports import is_export
    from mentionary.settings import load_settings
    from mentionary.upgrade.old_homes import open_upgraded

    if is_export(settings := load_settings()):
        opened = open_chosen_release()[1].build.home
    else:
        opened = open_upgraded(settings, skips_damage=skip_damaged).settings.home
    if opened == settings.home:
        say(f"{opened} is in today's format.")
    else:
        say(f"{settings.home} is only read, so it opens through {opened}.")


def verdict_lines(verdict: dict[str, Any]) -> Iterator[str]:
    for check in verdict["checks"]:
        form, size = (".3f", f" ({counted(check['size'], 'link')})") if check["size"] else (",", "")
        before = "" if check["current"] is None else f"{check['current']:{form}} -> "
        yield f"gate: {check['name']}{size} {before}{check['candidate']:{form}}" + ", refused" * (not check["passed"])
    yield from verdict["notes"]


def _with_reasons(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"note": f"{row['note']}: {'; '.join(row['gate']['reasons'])}"} if row["status"] == "refused" else row
