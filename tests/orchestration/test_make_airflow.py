import os
import re
import signal
import subprocess
import sys

import psutil
import pytest

from support.airflow import Airflow, need_airflow
from support.home import Home
from support.needs import EXAMPLE


@pytest.mark.slow
def test_it_builds_the_example_on_loopback_and_leaves_no_process(tmp_path):
    need_airflow()
    command = [sys.executable, EXAMPLE / "local_airflow.py", tmp_path]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as launcher:
        try:
            shown = ""
            for line in launcher.stdout:
                if (shown := shown + line).endswith("Ctrl-C stops everything.\n"):
                    break
            url, password = re.search(r"Airflow +(http\S+)\nLogin +admin / (\S+)", shown).groups()
            assert Airflow(tmp_path, url, password).run("wikipedia_refresh").state == "success"
            started = launcher.children(recursive=True)
            listening = [each.laddr.ip for p in started for each in p.net_connections() if each.status == "LISTEN"]
        finally:
            os.killpg(launcher.pid, signal.SIGINT)
    assert set(listening) == {"127.0.0.1"}
    assert not [each.cmdline() for each in started if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
    assert Home(tmp_path).title("Mercury is the closest planet to the Sun.", "Mercury") == "Mercury (planet)"
