"""
### Load your own entities

Loads a catalogue in place of the last one of its name, as one new release. It stands on top of the wiki, or alone in an
empty home. The log says what changed, and lists the rows that look like an entity of the wiki.

**Start it** from this form or the REST API, with the path of an ontology, or of a table in CSV, TSV, XLSX, Parquet or
JSON lines:

    id,name,aliases,description,type,wikipedia
    C-1,Mercury Couriers,Mercury,A courier firm that delivers parcels,organisation,

For a **database**, give the id of an Airflow connection and a table. The catalogue remembers both, and its columns. A
run with an empty form reloads all such catalogues, and so does the schedule in `MENTIONARY_CATALOGUE_SCHEDULE`.

With a **corpus** of your own texts, it learns which uses of its names are meant. Left empty, it keeps the last one.

**If it fails**, the current release stays, and the log's last error names the row at fault. Mend it and start a new
run. Only an outage of the registry or a database is retried. A run that would change nothing is skipped.

**To undo** it, roll back under *Mentionary* in the menu, or run `mentionary rollback`.
"""

from datetime import timedelta
from typing import Any

from airflow.sdk import Param, dag, task

from mentionary.orchestration import tasks as t


@dag(
    schedule=t.given("catalogue_schedule"),
    params={
        "file": t.optional("string", "Catalogue", "The path of a table, an ontology or an SQLite file."),
        "connection": t.optional("string", "Connection", "In place of a path: the id of a database's connection."),
        "name": t.optional("string", "Name", "Which of several catalogues. Left empty, it is called default."),
        "table": t.optional("string", "Table", "A database's table or view. Left empty, as in the last load."),
        "sheet": t.optional("string", "Sheet", "A workbook's sheet. Left empty, as in the last load."),
        "columns": t.optional(
            "array", "Columns", "FIELD=COLUMN, one a line, such as: id=Symbol", items={"type": "string"}
        ),
        "language": t.optional("string", "Language", "With no wiki: the code of the texts' language, such as fr."),
        "encoder": t.optional("string", "Encoder", "A model of the hub, a folder, or none. Left empty, as it is now."),
        "corpus": t.corpus_field(),
        "remove": Param(False, type="boolean", title="Remove", description="Go on without that catalogue."),
    },
    **t.dag_options(__doc__, timedelta(hours=6), max_active_runs=1),
)
def catalogue_update() -> None:
    @task(multiple_outputs=False, outlets=[t.RELEASE])
    def load(params: Any = None, dag_run: Any = None, outlet_events: Any = None) -> dict[str, Any]:
        from mentionary.orchestration.catalogue_runs import update_catalogues

        with t.retrying_only_outages():
            done = update_catalogues(params, dag_run.run_type == "scheduled")
        if not done:
            raise t.skipped("Nothing changed: the current release has this catalogue already.")
        t.announce(outlet_events, done["release"])
        return done

    load()


catalogue_update()
