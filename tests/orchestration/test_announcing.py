"""No change of the release loses its event, under a real scheduler whose database can be made to refuse events."""

import re

import psycopg
import pytest

from support.airflow import wait_for
from support.deployment import deployed
from support.home import Home
from support.needs import EXAMPLE, ROOT

pytestmark = pytest.mark.slow

# A sequence keeps its count when the transaction fails.
REFUSE_EVENTS = """
CREATE SEQUENCE mention_update;
CREATE SEQUENCE release_watch;
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN PERFORM nextval(NEW.source_dag_id::text); RAISE 'no events'; END $$;
CREATE TRIGGER refuse BEFORE INSERT ON asset_event FOR EACH ROW EXECUTE FUNCTION refuse();
"""


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, postgres):
    with deployed(tmp_path_factory.mktemp("deployed"), postgres, {}) as running:
        yield running


def connected(deployment, variable):
    return psycopg.connect(deployment.variables("scheduler")[variable].replace("+psycopg", ""), autocommit=True)


def value(connection, query):
    return connection.execute(query).fetchone()[0]


def test_tasks_that_die_before_their_event_is_recorded_only_delay_it(deployment):
    airflow, url = deployment.airflow, deployment.variables("scheduler")["MENTIONARY_DATABASE_URL"]
    waiting = "SELECT count(*) FROM moves WHERE NOT is_announced"
    with (
        connected(deployment, "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN") as metadata,
        connected(deployment, "MENTIONARY_DATABASE_URL") as registry,
    ):
        Home(deployment.folder, database_url=url).ok("catalogue", "load", EXAMPLE / "clients.csv")
        wait_for(lambda: value(registry, waiting) == 0, "the first release was not announced")
        assert airflow.published() == [1]

        metadata.execute(REFUSE_EVENTS)
        airflow.start("mention_update", rules="never Quasar")
        for dag in "mention_update", "release_watch":
            wait_for(lambda dag=dag: value(metadata, f"SELECT is_called FROM {dag}"), f"{dag} sent no event")
        deployment.kill("scheduler")  # with its tasks
        assert (airflow.published(), value(registry, waiting)) == ([1], 1)

        metadata.execute("DROP TRIGGER refuse ON asset_event")
        # The scheduler itself would give them up after five minutes.
        metadata.execute("UPDATE task_instance SET state = 'failed' WHERE state IN ('running', 'queued')")
        deployment.start("scheduler")
        wait_for(lambda: value(registry, waiting) == 0, "the second release was not announced")
        assert airflow.published() == [1, 2]


def test_the_documented_commands_prune_the_runs_and_logs(deployment):
    def left():
        logs = deployment.folder.glob("airflow/logs/dag_id=release_watch/*")
        return len(deployment.airflow.runs("release_watch", "scheduled")), len(list(logs))

    deployment.kill("scheduler")
    assert min(left()) > 1
    commands = re.search(r"^    airflow db clean.*?\n\n", (ROOT / "docs/operations.md").read_text(), re.M | re.S)[0]
    at_once = commands.replace("30 days ago", "2 days").replace("-mtime +30", "")
    assert deployment.start("scheduler", ["sh", "-ec", at_once]).wait() == 0
    assert left() == (1, 0)
    assert deployment.airflow.published() == [1, 2]
