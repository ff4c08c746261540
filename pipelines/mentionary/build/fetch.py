"""Before the stages, this module finds a wiki's newest dump and downloads it into the home."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.linking.opening import build_of
from mentionary.registry.queries import Registry
from mentionary.registry.runs import read_runs
from mentionary.sources.wikipedia.downloads.client import Mirror
from mentionary.sources.wikipedia.downloads.listing import DumpListing, NoCompleteDump
from mentionary.sources.wikipedia.downloads.transfers import download
from mentionary.storage.layout import download_folder
from mentionary.storage.locks import locked

Log = Callable[[str], None]


def parse_date(text: str) -> date:
    """Returns the date that a user typed."""
    try:
        return date.fromisoformat(text.strip())
    except ValueError as error:
        raise MentionaryError(f"{text!r:.40} is not a date. Write it as 2026-03-01 or 20260301.") from error


def new_dump(registry: Registry, wiki: str, log: Log) -> date | None:
    """Returns the date of the newest complete dump, unless it has been through the gate already.

    So a schedule neither tries a refused dump again, nor undoes a rollback.
    """
    try:
        day = _open(registry, wiki, log)[1].newest()[0]
    except NoCompleteDump as error:
        log(str(error))
        return None
    seen = max((run.plan["build"]["dated"] or "" for run in read_runs(registry) if run.release), default="")
    log(f"The newest complete dump is dated {day}, and the newest that was built {seen or 'is none'}.")
    return day if day.isoformat() > seen else None


def fetch_dump(
    registry: Registry, wiki: str, wanted: date | None, progress: Callable[[str, int, int], None], log: Log
) -> tuple[Path, date]:
    """Downloads the dump of a date, or else the newest, and returns its folder and its date."""
    mirror, catalogue = _open(registry, wiki, log)
    day, files = catalogue.newest(wanted)
    if not (page_props := catalogue.page_props(day)):
        log(f"{mirror.url} has no page_props for {catalogue.wiki}, so the dump brings no Wikidata ids.")
    files += page_props + catalogue.namespaces(day)
    log(f"download: {catalogue.wiki} of {day}, {len(files)} file{'s' * (len(files) > 1)}, from {mirror.url}")
    folder = download_folder(registry.settings.home, day.isoformat())
    with locked(folder):
        # The other layout of the same day, or an older page_props, would be read as part of this dump.
        names = {"lock", *(file.name for file in files)}
        for path in folder.iterdir():
            if path.name.removesuffix(".part") not in names:
                path.unlink()
        download(mirror, files, folder, progress)
    return folder, day


def _open(registry: Registry, wiki: str, log: Log) -> tuple[Mirror, DumpListing]:
    mirror = Mirror(registry.settings.mirror, registry.settings.contact, log)
    catalogue, current = DumpListing(mirror, wiki), registry.current()
    if current and (held := build_of(registry, current).site.name) != catalogue.wiki:
        raise MentionaryError(
            f"{registry.settings.home} holds {held}, not {catalogue.wiki}. "
            "One home holds one wiki: set MENTIONARY_HOME to another folder."
        )
    return mirror, catalogue
