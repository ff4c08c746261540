"""`archive_update` under a real scheduler, on the example wiki."""

import pytest

from support.airflow import wait_for
from support.deployment import deployed
from support.home import write_lines
from support.needs import EXAMPLE

pytestmark = pytest.mark.slow


@pytest.fixture
def deployment(tmp_path, postgres):
    with deployed(tmp_path, postgres, {}) as running:
        running.home.ok("build", EXAMPLE / "wiki.xml")
        yield running


def test_the_archive_takes_a_folders_new_files_and_follows_releases(deployment):
    airflow, home = deployment.airflow, deployment.home

    def events():
        found = airflow.call(f"/api/v2/assets/events?asset_id={airflow.asset('mentionary_archive')}")
        return [event["extra"] for event in found["asset_events"]]

    (inbox := home.folder / "inbox").mkdir()
    write_lines(inbox / "1.jsonl", [{"id": "a", "body": "We went to Rome."}, {"id": "b", "body": "We like coffee."}])
    assert airflow.run("archive_update", folder=str(inbox), text_column="body").tasks["add"] == "success"
    assert airflow.run("mention_update", rules="never Rome").state == "success"
    assert wait_for(lambda: events()[1:] and events(), "the release did not lead to a relink", 120) == [
        {"added": 2, "replaced": 0, "unchanged": 0},
        {"documents": 2, "relinked": 1, "changed": ["a"], "changed_count": 1},
    ]
    write_lines(inbox / "2.jsonl", [{"id": "c", "body": "Rome", "date": "03/04/2005"}])
    refused = airflow.run("archive_update", folder=str(inbox))
    assert (refused.state, refused.tasks, refused.tries("add")) == ("failed", {"add": "failed", "relink": "skipped"}, 1)
    assert "is ambiguous" in refused.log("add")
