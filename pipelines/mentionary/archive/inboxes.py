"""An inbox is a folder of which only the new files are added. So a document that was removed does not come back."""

import json
from pathlib import Path

from mentionary.arrays import digest
from mentionary.errors import MentionaryError
from mentionary.io.document_files import DocumentFile
from mentionary.storage.delta_table import DeltaFolder

_HOW_IT_IS_READ = "form", "text_column", "id_column", "date_column", "encoding", "markup"


class Inbox:
    """A file is new if its name, its size or its time is. The archive also remembers how the folder was read."""

    def __init__(self, table: DeltaFolder, given: DocumentFile) -> None:
        if not (folder := given.path).is_dir():
            raise MentionaryError(f"{folder} is no folder, so it has no new files.")
        self._table, self._name = table, f"_inboxes/{digest(str(folder.resolve()))}.json"
        stored = json.loads(table.get(self._name) or "{}")
        if given == DocumentFile(folder, date_column=""):
            given = given._replace(**stored.get("reading", {}))
        self._stamps = {path: _stamp(folder, path) for path in folder.rglob("*") if path.is_file()}
        seen = set(stored.get("files", ()))
        self.new = {path for path, stamp in self._stamps.items() if stamp not in seen and not path.name.startswith(".")}
        self.source = given._replace(is_wanted=self.new.__contains__)

    def mark_as_read(self) -> None:
        reading = {name: getattr(self.source, name) for name in _HOW_IT_IS_READ}
        self._table.put(self._name, json.dumps({"reading": reading, "files": sorted(self._stamps.values())}).encode())


def _stamp(folder: Path, path: Path) -> str:
    facts = path.stat()
    return digest(str(path.relative_to(folder)), facts.st_size, facts.st_mtime_ns)
