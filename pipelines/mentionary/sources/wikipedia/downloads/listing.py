"""A mirror has dumps as content exports or in the old layout. Only the complete ones count."""

import json
import re
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mentionary.errors import MentionaryError, Unavailable
from mentionary.sources.wikipedia.downloads.client import Mirror
from mentionary.sources.wikipedia.namespaces import NAMESPACES_FILE
from mentionary.sources.wikipedia.page_props import PAGE_PROPS_FILE

_EXPORTS = "other/mediawiki_content_current"
_WIKI = re.compile("[a-z][a-z0-9_]{1,63}")
_DATED_FOLDER = re.compile(r"""href=["'](?:[^"']*/)?(\d{4}-\d\d-\d\d|\d{8})/?["']""")
# Names become local files, so they hold no path.
_PAGES = r"\w[\w.-]*\.xml(?:-p\d+p\d+)?\.bz2"
_SUM = re.compile(rf"^([0-9a-f]{{64}}) +\*?(?:\./)?({_PAGES})\s*$", re.MULTILINE | re.IGNORECASE)
_PAGE_JOBS = "articlesdump", "articlesmultistreamdump"


class RemoteFile(NamedTuple):
    """A path below the mirror's address, with the checksum that is listed for it."""

    path: str
    algorithm: str
    checksum: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class _Folder(NamedTuple):
    path: str
    days: set[date]


class NoCompleteDump(MentionaryError):
    """The wiki has no complete dump yet, so a schedule may wait for one."""


class DumpListing:
    """A listing says which dumps of one wiki a mirror has."""

    def __init__(self, mirror: Mirror, wiki: str) -> None:
        self._mirror, self.wiki = mirror, wiki.strip().lower()
        if not _WIKI.fullmatch(self.wiki):
            raise MentionaryError(f"{wiki!r:.80} is not the name of a wiki. Give one such as enwiki or simplewiki.")

    def newest(self, wanted: date | None = None) -> tuple[date, list[RemoteFile]]:
        """Returns the date and the files of pages of the newest complete dump, or of the one that is wanted."""
        days, where = sorted(self._exports.days | self._runs.days, reverse=True), self._mirror.url
        if not days:
            raise MentionaryError(
                f"{where} has no dump of a wiki named {self.wiki}. Check the name (such as enwiki or simplewiki) "
                "and the mirror."
            )
        if wanted and wanted not in days:
            dates = ", ".join(map(str, days[:12]))
            raise MentionaryError(f"{where} has no dump of {self.wiki} dated {wanted}. It has {dates}.")
        for day in [wanted] if wanted else days:
            if files := self._export_files(day) or self._run_files(day, _PAGE_JOBS, _PAGES):
                return day, files
        raise NoCompleteDump(
            f"The dump of {self.wiki} dated {wanted or days[0]} is not finished on {where}, or has no checksums"
            + (". Wait, or leave out the date." if wanted else ", and there is no older one. Wait, or change mirror.")
        )

    def page_props(self, day: date) -> list[RemoteFile]:
        """Returns the table, if there is one. Only the old layout has it, so it is from the run nearest in time."""
        return self._nearest(day, "pagepropstable", PAGE_PROPS_FILE)

    def namespaces(self, day: date) -> list[RemoteFile]:
        """Returns the list of namespaces with their aliases, if there is one, likewise."""
        return self._nearest(day, "namespaces", NAMESPACES_FILE)

    def _nearest(self, day: date, job: str, ending: str) -> list[RemoteFile]:
        for run in sorted(self._runs.days, key=lambda run: (abs(run - day), run)):
            if files := self._run_files(run, (job,), rf"\w[\w.-]*{re.escape(ending)}"):
                return files
        return []

    # Some mirrors keep the old layout under `dumps/`, beside `other/`. Either their root or that folder may be given.
    @cached_property
    def _exports(self) -> _Folder:
        usual = f"{_EXPORTS}/{self.wiki}"
        return self._find(usual, f"../{usual}" if urlsplit(self._mirror.url).path.endswith("/dumps") else None)

    @cached_property
    def _runs(self) -> _Folder:
        return self._find(self.wiki, f"dumps/{self.wiki}")

    def _find(self, usual: str, other: str | None) -> _Folder:
        if (days := self._dates_in(usual)) or not other:
            return _Folder(usual, days)
        try:
            return _Folder(other, self._dates_in(other))
        except Unavailable:
            raise
        except MentionaryError:  # a mirror may refuse a folder that it does not have
            return _Folder(usual, days)

    def _dates_in(self, folder: str) -> set[date]:
        days = set()
        for name in _DATED_FOLDER.findall(self._mirror.text(f"{folder}/")):
            with suppress(ValueError):
                days.add(date.fromisoformat(name))
        return days

    def _export_files(self, day: date) -> list[RemoteFile]:
        """The list of checksums appears when the export is complete."""
        folder = f"{self._exports.path}/{day}/xml/bzip2"
        listed = _SUM.findall(self._mirror.text(f"{folder}/SHA256SUMS")) if day in self._exports.days else []
        return [RemoteFile(f"{folder}/{name}", "sha256", checksum.lower()) for checksum, name in listed]

    def _run_files(self, day: date, jobs: tuple[str, ...], names: str) -> list[RemoteFile]:
        """Returns the files of the first job that is done."""
        folder = f"{self._runs.path}/{day:%Y%m%d}"
        status = self._mirror.text(f"{folder}/dumpstatus.json") if day in self._runs.days else ""
        # The status is rewritten while the run goes on, so one that cannot be read is one that is not finished.
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            listed: dict[str, Any] = json.loads(status)["jobs"]
            for job in (listed[job] for job in jobs if listed.get(job, {}).get("status") == "done"):
                return [
                    RemoteFile(f"{folder}/{name}", "sha1", file["sha1"].lower())
                    for name, file in job["files"].items()
                    if re.fullmatch(names, name)
                ]
        return []
