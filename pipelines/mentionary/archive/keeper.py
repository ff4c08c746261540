"""All that can be done with one archive. The commands, the service and `Archive` are faces of this."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any, TypeVar

from mentionary.archive.adding import Added, add_documents, remove_documents
from mentionary.archive.archive_index import ArchiveIndex
from mentionary.archive.inboxes import Inbox
from mentionary.archive.intake import Intake, placed_in_memory
from mentionary.archive.questions import Questions
from mentionary.archive.relinking import Relinked, relink_documents
from mentionary.archive.remembered_options import RememberedOptions
from mentionary.archive.stored_results import StoredResults
from mentionary.archive.transactions import ArchiveWriter, LastRelink, ReleaseStamp
from mentionary.core.options import checked_markup
from mentionary.errors import MentionaryError
from mentionary.io.document_files import DocumentFile, archive_at, markup_of, placed_documents
from mentionary.io.lists.listings import Entry, Listing, Origin, catalogue_name
from mentionary.io.tabular.archived_texts import existing, open_table, plain_documents
from mentionary.linking.exports import is_export
from mentionary.linking.opening import open_home, open_release
from mentionary.records import standard_type
from mentionary.settings import Settings
from mentionary.storage.delta_table import Overtaken, TableVersion
from mentionary.updates.catalogues.loading import CatalogueChanged, CatalogueRequest, change_catalogue
from mentionary.updates.preview import default_options
from mentionary.updates.suggest import TEXT_CHARACTERS, Suggestion, suggest

_SUGGESTED_FROM, _SUGGESTIONS = 1_000_000, 30  # so many characters take a few seconds
Answer = TypeVar("Answer")
Given = tuple[DocumentFile, Iterable[Any] | None]  # how to read some documents and, unless they are a file's, those


class Keeper:
    """Threads may share it. It answers from the archive's latest version."""

    def __init__(
        self,
        settings: Settings,
        log: Callable[[str], None] = lambda message: None,
        progress: Callable[[int], None] = lambda done: None,
    ) -> None:
        if is_export(settings) and not settings.archive:
            raise MentionaryError("An export has no archive of its own. Set MENTIONARY_ARCHIVE to a folder for one.")
        self.location, self._settings, self._log, self._progress = settings.archive_location(), settings, log, progress
        self._table, self._lock = open_table(self.location), threading.Lock()
        self._held: tuple[TableVersion, Questions] | None = None
        self._suggested: tuple[object, list[Suggestion]] | None = None

    def add(
        self, sources: Sequence[Given], options: Mapping[str, Any], new_files: bool = False, release: int | None = None
    ) -> Added:
        """Adds the documents of all sources, or none. An option that is None is not given."""
        writer, opened = self._writer(), open_release(self._settings, release)
        given = {name: value for name, value in options.items() if value is not None}
        asked, inboxes = RememberedOptions.of(opened[1], given) if given else None, []
        with TemporaryFile() as spool:
            intake = Intake(spool)
            for source, documents in sources:
                if documents is not None:
                    intake.take(placed_in_memory(documents, source), checked_markup(source.markup))
                    continue
                if archive_at(source.path):
                    raise MentionaryError(f"{source.path} is an archive. Give the files that it was made from.")
                if new_files:
                    inboxes.append(inbox := Inbox(writer.table, source))
                    source = inbox.source
                markup = checked_markup(source.markup or markup_of(source.path))
                if not new_files or inbox.new:
                    intake.take(placed_documents(source._replace(markup=markup), self._log), markup)
            done = add_documents(writer, opened, intake, asked)
        for inbox in inboxes:
            inbox.mark_as_read()
        return done

    def remove(self, ids: Collection[str | int]) -> int:
        """Erases some documents, and returns their number."""
        existing((writer := self._writer()).table)
        return remove_documents(writer, list(map(str, ids)))

    def relink(self) -> Relinked:
        """Brings the archive to the current release."""
        existing((writer := self._writer()).table)
        return relink_documents(writer)

    def results(self) -> StoredResults:
        return StoredResults(open_table(self.location))

    def exists(self) -> bool:
        with self._lock:
            return self._table.latest() is not None

    def ask(self, question: Callable[[Questions], Answer]) -> Answer:
        """Returns the answer from one version. If a removal erases that meanwhile, the next one is asked."""
        while True:
            with suppress(Overtaken):
                return question(self._questions())

    def releases(self) -> list[int]:
        """Returns the releases whose links the documents have. After a relink, that is one."""
        version, last = existing(table := open_table(self.location)), LastRelink.of(table)
        columns = ["release", "release_digest", "version"]
        return sorted(
            {each for name in version.files for each in last.releases_of(table.read(name, columns))[:, 0].tolist()}
        )

    def suggestions(self) -> list[Suggestion]:
        """Returns what is most worth correcting in the newest documents, as the current release links them."""
        number, snapshot = open_release(self._settings, None)
        with self._lock:
            state = existing(self._table), ReleaseStamp.of(number, snapshot)
        if not (held := self._suggested) or held[0] != state:
            options = default_options(snapshot)._replace(spot="names")
            held = self._suggested = state, suggest(snapshot, self._newest_texts(), options, _SUGGESTIONS, 1)
        return held[1]

    def promote(self, ids: Sequence[str], catalogue: str, type: str | None, dry_run: bool) -> CatalogueChanged:
        """Makes some unknown names rows of a catalogue, each under its id, with its spellings as aliases.

        That should be a catalogue of their own, since loading a file replaces all rows of its name.
        """
        if not (names := self.ask(lambda questions: list(map(questions.unknown_name, ids)))):
            raise MentionaryError("Give the id of an unknown name. `top --unknown` lists them.")
        entries = {
            id: Entry(id, name, tuple(others), type=standard_type(type or guessed or ""))
            for id, guessed, (name, *others) in names
        }
        listing = Listing(Origin(catalogue_name(catalogue), "the archive"), list(entries.values()))
        return change_catalogue(open_home(self._settings), CatalogueRequest(listing, keeps_rows=True), dry_run)

    def _questions(self) -> Questions:
        with self._lock:
            version = existing(self._table)
            if not self._held or self._held[0] is not version:
                self._held = None  # frees its memory first
                snapshot = open_release(self._settings, None)[1]
                self._held = version, Questions(ArchiveIndex(self._table, version), snapshot)
            return self._held[1]

    def _newest_texts(self) -> Iterator[str]:
        room = _SUGGESTED_FROM
        for document in plain_documents(self.location, newest_first=True):
            yield (text := document.text[:TEXT_CHARACTERS])
            if (room := room - len(text)) <= 0:
                return

    def _writer(self) -> ArchiveWriter:
        return ArchiveWriter(open_table(self.location), self._settings, self._log, self._progress)
