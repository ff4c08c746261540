"""The archive gives its results back as `link` gave them."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from mentionary.archive.archive_rows import result_of
from mentionary.archive.remembered_options import RememberedOptions
from mentionary.archive.transactions import LastRelink
from mentionary.build.executor.batch_linking import in_chunks
from mentionary.io.result_files import join_parts
from mentionary.io.tabular.archived_texts import existing
from mentionary.records import Result
from mentionary.storage.delta_table import DeltaFolder

_COLUMNS = ["id", "id_is_number", "options", "links", "details", "entities", "release", "release_digest", "version"]


class StoredResults:
    """Those of the version that was the latest when this was made, in the order of their adding."""

    def __init__(self, table: DeltaFolder) -> None:
        self._table, self._version, self._last = table, existing(table), LastRelink.of(table)
        self._options = dict[str, RememberedOptions]()

    def __iter__(self) -> Iterator[Result]:
        for name in self._version.files:
            rows = self._table.read(name, _COLUMNS)
            for row, release in zip(rows.to_pylist(), self._last.releases_of(rows)[:, 0].tolist(), strict=True):
                if row["options"] not in self._options:
                    self._options[row["options"]] = RememberedOptions.load(self._table, row["options"])
                yield result_of(row, release, self._options[row["options"]].entities)

    def write(self, output: Path) -> int:
        """Writes a file as `link --output` does, and returns the number of documents."""
        output.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=output.parent) as folder:
            parts, count = list[Path](), 0
            for results in in_chunks(self, lambda result: len(result.links)):
                parts.append(Path(folder, str(len(parts))))
                parts[-1].write_text("".join(json.dumps(each.to_json()) + "\n" for each in results))
                count += len(results)
            used = self._options.values()
            asked = {name: any(getattr(each, name) for each in used) for name in ("top_k", "explain", "entities")}
            if output.suffix.lower() == ".csv":  # its rows are either links or entities
                asked["entities"] &= all(each.entities for each in used)
            join_parts(parts, output, asked | {"render": None})
        return count
