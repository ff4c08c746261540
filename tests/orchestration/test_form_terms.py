"""What the commands really say, as a user of Airflow reads it."""

import logging
import re
import runpy

import pytest

from mentionary.build.executor.child import run_in_child
from mentionary.errors import MentionaryError
from mentionary.orchestration.catch_up_runs import command_for
from mentionary.orchestration.form_terms import FIELDS, in_form_terms
from mentionary.orchestration.task_logs import made_readable
from support.home import Home
from support.needs import EXAMPLE, ROOT
from support.released import LATEST_ARCHIVE, unpacked


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = unpacked(LATEST_ARCHIVE, tmp_path_factory.mktemp("home"))
    (home.folder / "firms.csv").write_text("Firm's no.,Firm\n1,Acme\n")
    (home.folder / "old.csv").write_text("id,name\n1,Café\n", "cp1252")
    return home


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("catch-up", "or the wiki's API as MENTIONARY_API_URL."),
        ("retrain Zork", "Teach it with “Examples”."),
        ("retrain Java --complete", "“Complete” says that a file marks every mention. Give it as “Examples”."),
        ("retrain --forget 99", ". The mention's page lists the ids."),
        ("rule remove 99", ". The page “Rules” lists the ids."),
        ("show Zork", "Teach it with the DAG mention_update."),
        ("promote 1", "Use the button that rolls to release 1."),
        ("catalogue load firms.csv", "such as: id=Firm's no. and name=Firm under “Columns”"),
        ("catalogue load firms.csv --column x=y", "Give FIELD=COLUMN under “Columns”, with one of"),
        ("catalogue load firms.csv --sheet 1", "“Sheet”"),
        ("catalogue load old.csv", "UTF-8"),
        ("catalogue remove --name x", "Give “Name”, with one of"),
    ],
)
def test_a_refusal_names_no_option_or_command(home, monkeypatch, command, expected):
    monkeypatch.chdir(home.folder)
    said = in_form_terms(home.error(*command.split()))
    assert expected in said
    assert not re.search(r"--\w|`mentionary", said)


def test_a_child_fails_with_its_own_cause_alone(tmp_path, caplog):
    with caplog.at_level("INFO"), pytest.raises(MentionaryError, match=r"^There is no release") as refusal:
        run_in_child("rollback", variables=Home(tmp_path).variables)
    assert "with the DAG wikipedia_refresh or the DAG catalogue_update" in in_form_terms(str(refusal.value))
    assert caplog.messages == []


@pytest.mark.parametrize(
    "message",
    [
        "The wiki's page 'Use --name or `mentionary pin`' has moved.",
        "/in/--corpus does not exist, nor does --corpus.csv or --names.",
        "Run `mentionary upgrade`.",
        'Added rule 1: never "us" --exact-case',
    ],
)
def test_users_text_and_what_needs_a_shell_stay_as_they_are(message):
    assert in_form_terms(message) == message


def test_every_field_that_a_message_names_is_in_a_form():
    sources = [*ROOT.glob("dags/*.py"), ROOT / "pipelines/mentionary/orchestration/tasks.py"]
    forms = "".join(path.read_text() for path in sources)
    assert [title for title in FIELDS.values() if f'"{title}"' not in forms] == []


def test_a_line_of_a_log_fits_and_folds_nothing():
    record = logging.makeLogRecord({"msg": "%s\nafter 100%% ::group::group:: ::endgroup::", "args": ("word " * 50,)})
    assert made_readable(record)
    lines = record.getMessage().splitlines()
    assert (max(map(len, lines)) <= 80, " ".join(lines).count("word")) == (True, 50)
    assert lines[-1].replace("\N{WORD JOINER}", "") == "after 100% ::group::group:: ::endgroup::"
    assert not re.search("::(end)?group::", lines[-1])


def test_a_form_with_both_pages_and_an_export_is_refused():
    with pytest.raises(MentionaryError, match="Start one for each"):
        command_for({"titles": ["Java"], "files": None, "skip_gap": False, "export": "folder"})


def test_the_large_wiki_is_the_same_every_time(tmp_path):
    write_dumps = runpy.run_path(str(EXAMPLE / "large_wiki.py"))["write_dumps"]
    first, second = ([path.read_bytes() for path in write_dumps(tmp_path / name)] for name in "ab")
    assert first == second
    assert first[0].count(b"<page>") < first[1].count(b"<page>")
