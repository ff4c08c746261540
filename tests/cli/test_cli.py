import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.home import Home, write_lines
from support.needs import EXAMPLE
from support.postgres import free_port

HEAVY = {"dask", "distributed", "airflow", "sklearn", "nltk", "alembic"}


def imported(home, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "mentionary", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | home.variables, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_quick_commands_import_nothing_heavy(example, tmp_path):
    home = example.copy(tmp_path)
    assert not imported(home, "--help") & {*HEAVY, "numpy", "sqlalchemy"}
    assert not imported(home, "link", "Mars") & {*HEAVY, "pyarrow"}
    assert not imported(home, "retrain", "--examples", EXAMPLE / "monty-python.jsonl") & HEAVY


def test_a_result_has_the_contracts_keys(example):
    (link,) = json.loads(example.ok("link", "😀 Canada", "--format", "JSONL")).pop("links")
    assert 0 < link.pop("score") <= 1
    url = "https://en.wikipedia.org/wiki/Canada"
    assert link == {
        "start": 2,
        "end": 8,
        "mention": "Canada",
        "title": "Canada",
        "page_id": None,
        "qid": None,
        "url": url,
        "type": "place",
        "catalogue_id": None,
        "catalogue": None,
    }


def test_json_lines_stream(example):
    with example.start("link", "--input", "-", stdin=subprocess.PIPE) as process:
        for number in range(2):
            print(json.dumps({"id": number, "text": "Mars"}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == number
    assert process.returncode == 0


def test_a_reader_that_leaves_early_causes_no_traceback(example, tmp_path):
    with example.start("link", "--input", write_lines(tmp_path / "many", [{"text": "Mars"}] * 5000)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""


def test_a_terminal_gets_a_table(example):
    screen, terminal = pty.openpty()
    with example.start("link", "The planet Mercury", "--explain", "--top-k", "2", stdout=terminal) as process:
        assert process.wait() == 0
    shown = os.read(screen, 1 << 16).decode()
    assert all(part in shown for part in ("entity", "why", "(planet)", "links"))


def test_users_text_stays_text_in_a_table(example, tmp_path):
    text = "[bold]Mars[/red] :smile: \x1b[2J"
    path = write_lines(tmp_path / "in.jsonl", [{"id": "[/x]", "text": text, "spans": [[0, len(text)]]}])
    shown = example.ok("link", "--input", path, "--format", "table")
    assert "[bold]Mars[/red] :smile: \ufffd[2J" in shown
    assert "[/x]" in shown


def test_a_bad_line_is_named_after_the_good_ones_are_linked(example, tmp_path):
    path = write_lines(tmp_path / "in.jsonl", [{"text": "Mars"}, {"id": "b", "text": "Mars", "spans": [[3, 1]]}])
    code, out, err = example.run("link", "--input", path)
    assert (code, len(out.splitlines())) == (1, 1)
    assert "in.jsonl, line 2: span [3, 1] of document 'b' is reversed" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["link"], "either a text or --input"),
        (["link", "--input", "absent.jsonl"], "absent.jsonl cannot be read"),
        (["link", "Mars", "--release", "7"], "no release 7"),
        (["link", "Mars", "--release", "9" * 30], "no release 999"),
        (["link", "Mars", "--method", "magic"], "no method 'magic'"),
        (["link", "Mars", "--threshold", "nan"], "from 0 to 1"),
        (["build", "absent.xml"], "absent.xml does not exist"),
        (["build", "absent.xml", "--until", "never"], "no stage 'never'"),
        (["build", "absent.xml", "--preset", "fancy"], "'default' or 'paper'"),
        (["show", "?!"], "holds no word"),
    ],
)
def test_a_mistake_is_one_message(example, arguments, cause):
    error = example.error(*arguments)
    assert cause in error
    assert error.count("\n") == 1


def test_reading_an_empty_home_creates_nothing(tmp_path):
    home = Home(tmp_path)
    assert "mentionary build" in home.error("link", "Mars")
    assert home.json("releases") == []
    assert not home.path.exists()


def test_a_registry_that_is_down_is_named_without_its_password(tmp_path):
    error = Home(tmp_path, database_url=f"postgresql://me:secret@127.0.0.1:{free_port()}/db").error("releases")
    assert "cannot be used" in error
    assert "secret" not in error


def test_settings_come_from_a_dot_env_file(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MENTIONARY_HOME")
    (tmp_path / ".env").write_bytes(f"\r\nmentionary_home={example.path}\r\nOTHER=1\r\n".encode("utf-8-sig"))
    assert len(Home(tmp_path, home=None).json("releases")) == 1


def test_the_demo_shows_the_difference(tmp_path):
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run([EXAMPLE / "demo.sh", tmp_path], env=variables, capture_output=True, text=True, check=True)
    before, after = done.stdout.split("Three examples teach it")
    assert not re.search("Python +Monty Python", before)
    errands = before.split("The wiki has never")[0].split("Jove summoned")[1:]
    assert ["Mercury (mythology)" in shown for shown in errands] == [False, False, True, True]
    for title in "Monty Python", "Python (snake)", "Python (programming":
        assert re.search(f"ython +{re.escape(title)}", after)
    assert re.search(r"Mercury +Mercury Couriers \[C-001\]", after)
    assert [bool(re.search("Krakatoa +Krakatoa", each)) for each in after.split("new: Krakatoa")] == [False, True]
