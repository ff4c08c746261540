import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from support.airflow import Airflow, need_airflow
from support.airflow_pages import logged_in
from support.home import Home
from support.needs import EXAMPLE

pytestmark = pytest.mark.slow


@contextmanager
def launched(*arguments):
    """Yields the launcher's process, and what it has printed."""
    need_airflow()
    command = [sys.executable, EXAMPLE / "local_airflow.py", *arguments]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as launcher:
        try:
            shown = ""
            for line in launcher.stdout:
                if (shown := shown + line).endswith("Ctrl-C stops everything.\n"):
                    break
            yield launcher, shown
        finally:
            os.killpg(launcher.pid, signal.SIGINT)


def announced(folder, shown):
    return Airflow(folder, *re.search(r"Airflow +(http\S+)\nLogin +admin / (\S+)", shown).groups())


def test_it_builds_the_example_on_loopback_and_leaves_no_process(tmp_path):
    with launched(tmp_path) as (launcher, shown):
        assert "make airflow WIKI=large" in shown
        assert announced(tmp_path, shown).run("wikipedia_refresh").state == "success"
        started = launcher.children(recursive=True)
        listening = [each.laddr.ip for p in started for each in p.net_connections() if each.status == "LISTEN"]
    assert set(listening) == {"127.0.0.1"}
    assert not [each.cmdline() for each in started if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
    assert Home(tmp_path).title("Mercury is the closest planet to the Sun.", "Mercury") == "Mercury (planet)"


def test_the_large_wiki_trains_a_document_model_and_draws_every_plot(tmp_path):
    home = Home(tmp_path / "large")
    with launched(tmp_path, "large") as (_, shown):
        airflow, later = announced(home.folder, shown), re.search(r"^/.*\.xml$", shown, re.M)[0]
        assert [airflow.run("wikipedia_refresh", path=path).state for path in (None, later)] == ["success"] * 2
        (check,) = (each for each in home.current()["gate"]["checks"] if each["size"])
        with logged_in(airflow) as (_, frame):
            expect(frame.get_by_role("figure")).to_contain_text(f"{check['current']:.3f} → {check['candidate']:.3f}")
            frame.get_by_role("link", name="Release 2").click()
            expect(frame.get_by_role("img")).to_have_count(2)
    losses = home.registry().base(home.current()["base"]).report["train-global"]["metrics"]["loss"]
    assert losses[0] > losses[-1] > 0
    assert home.title("Mercury is the closest planet to the Sun.", "Mercury") == "Mercury (planet)"
