"""One version of the archive, as a few narrow tables in DuckDB's memory. The texts stay in their files."""

import threading
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mentionary.archive.archive_rows import SCHEMA, storable
from mentionary.storage.delta_table import DeltaFolder, TableVersion

SCORE_BINS = 10
# A document is numbered by its file and its row there.
ROW_BITS = 32
_OF_DOCUMENT = ["id", "date", "sequence"]
_FIELDS = "title, page_id, qid, url, type, catalogue_id, catalogue"
_SCORES = "links.list.element.score"

# Each table gets these rows from a file's `rows`, and from `uses`, which has one for each of their entities.
_FROM_A_FILE = {
    "documents": "SELECT * FROM rows",
    "used": 'SELECT document, date, sequence, key, count, salience, start, "end" FROM uses',
    "spelt": f"SELECT key, name, {_FIELDS}, count(*) AS documents, min(sequence) AS first FROM uses GROUP BY ALL",
    "shortened": """
        SELECT -short AS short, key AS long, min(sequence) AS first
        FROM (SELECT unnest(short_forms) AS short, key, sequence FROM uses) GROUP BY ALL""",
}
# A short form belongs to the first name that it was short for, whatever is added later. One that was first seen as a
# whole name belongs to none.
_SHORT_FORMS = """
    WITH seen AS (SELECT key, min(first) AS first FROM spelt WHERE key < 0 GROUP BY key),
    pairs AS (SELECT short, arg_min(long, (first, long)) AS long FROM shortened WHERE short != long GROUP BY short)
    SELECT short, s.first, long, l.first FROM pairs JOIN seen s ON s.key = short JOIN seen l ON l.key = long
    WHERE (short, s.first) NOT IN (SELECT (short, first) FROM shortened WHERE short = long)
"""
# An unknown name is shown in full, unless a short form is far commoner.
_FINISH = f"""
    CREATE TABLE forms AS SELECT * FROM joined;
    CREATE TABLE spellings AS
        SELECT s.* REPLACE (coalesce(leader, key) AS key), coalesce(is_full, true) AS is_full
        FROM spelt s LEFT JOIN forms ON form = key;
    CREATE TABLE entities AS
        SELECT key, (row_number() OVER (ORDER BY key))::INTEGER AS entity, unnest(fields), name FROM (
            SELECT key, arg_max(struct_pack({_FIELDS}), (documents, -first)) AS fields FROM (
                SELECT key, {_FIELDS}, sum(documents) AS documents, min(first) AS first FROM spellings GROUP BY ALL
            ) GROUP BY key
        ) JOIN (
            SELECT key, arg_max(name, (documents * if(is_full, 10, 1), -first, name)) AS name FROM (
                SELECT key, name, is_full, sum(documents) AS documents, min(first) AS first FROM spellings GROUP BY ALL
            ) GROUP BY key
        ) USING (key) ORDER BY key;
    CREATE TABLE mentions AS
        SELECT entity, document, any_value(date) AS date, any_value(sequence) AS sequence,
            sum(count)::INTEGER AS count, max(salience) AS salience, min(start) AS start, arg_min("end", start) AS "end"
        FROM used LEFT JOIN forms ON form = used.key JOIN entities e ON e.key = coalesce(leader, used.key)
        GROUP BY entity, document ORDER BY entity, document;
    DROP TABLE used; DROP TABLE spelt; DROP TABLE shortened;
"""


class ArchiveIndex:
    """Has the tables `documents`, `entities`, `mentions`, `spellings` and `forms`. Unknown names have keys below 0."""

    def __init__(self, table: DeltaFolder, version: TableVersion) -> None:
        self.table, self.version = table, version
        self._spill, self._lock, self._has_scores = TemporaryDirectory(), threading.Lock(), False
        settings: dict[str, Any] = {
            "temp_directory": self._spill.name,
            "autoinstall_known_extensions": False,
            "perfect_ht_threshold": 20,
        }
        self._database = duckdb.connect(config=settings)
        self._load(SCHEMA.empty_table(), 0, "CREATE TABLE {} AS")
        for number, name in enumerate(version.files):
            self._load(table.read(name, [*_OF_DOCUMENT, "entities"]), number, "INSERT INTO {}")
        self._database.register("joined", _joined_forms(self.select(_SHORT_FORMS)))
        self._database.execute(_FINISH)

    def select(self, query: str, **values: Any) -> list[tuple[Any, ...]]:
        """Returns the rows of a query. Whatever a user has given goes in as one of the values."""
        values |= {name: storable(each) for name, each in values.items() if isinstance(each, str)}
        with self._database.cursor() as cursor:
            return cursor.execute(query, values).fetchall()

    def load_scores(self) -> None:
        """Adds the table `scores`, which counts each day's links by their scores."""
        query = f"""
            SELECT date, least(floor(link.score * {SCORE_BINS}), {SCORE_BINS - 1})::INTEGER AS bin, count(*) AS links,
                sum(link.score) AS total
            FROM (SELECT date, unnest(links) AS link FROM rows) WHERE link.score > 0 GROUP BY ALL"""
        with self._lock, self._database.cursor() as cursor:
            if not self._has_scores:
                cursor.register("rows", SCHEMA.empty_table()).execute(f"CREATE OR REPLACE TABLE scores AS {query}")
                for name in self.version.files:
                    cursor.register("rows", self.table.read(name, ["date", _SCORES])).execute(
                        f"INSERT INTO scores {query}"
                    )
                self._has_scores = True

    def _load(self, rows: pa.Table, file: int, statement: str) -> None:
        entities = rows["entities"].combine_chunks()
        rows = rows.select(_OF_DOCUMENT).append_column("document", pa.array((file << ROW_BITS) + np.arange(len(rows))))
        uses = pa.Table.from_struct_array(entities.flatten())
        for name in "document", "date", "sequence":
            uses = uses.append_column(name, rows[name].take(pc.list_parent_indices(entities)))
        self._database.register("rows", rows).register("uses", uses)
        for name, query in _FROM_A_FILE.items():
            self._database.execute(f"{statement.format(name)} {query}")
        self._database.unregister("rows").unregister("uses")


def _joined_forms(pairs: Sequence[tuple[Any, ...]]) -> pa.Table:
    """Returns each form that has a longer or a shorter one, with its group's `leader`: the one that was seen first."""
    longer = {short: long for short, _, long, _ in pairs}
    firsts = {form: first for pair in pairs for form, first in (pair[:2], pair[2:])}
    full, leaders = dict[int, int](), dict[int, int]()
    for form in sorted(firsts, key=lambda form: (firsts[form], form)):
        root = form
        while root in longer:  # each is longer than the last
            root = longer[root]
        full[form] = root
        leaders.setdefault(root, form)
    columns = list(full), [leaders[root] for root in full.values()], [form == root for form, root in full.items()]
    return pa.table(columns, pa.schema({"form": pa.int64(), "leader": pa.int64(), "is_full": pa.bool_()}))
