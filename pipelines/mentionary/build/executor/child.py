"""The DAGs run each step of a build in a process of its own.

Dask cannot start local workers inside an Airflow task: each would import the `airflow` script again, and die.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from typing import Any

from mentionary.errors import MentionaryError, Unavailable

_SECONDS_TO_STOP = 30


def run_in_child(*arguments: str, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Runs a command of the CLI, logs its progress as it comes, and returns its report. Secrets go in `variables`."""
    command, last_line = [sys.executable, "-m", "mentionary", *arguments], ""
    environment = {**os.environ, **(variables or {})}
    with (
        tempfile.TemporaryFile() as report,
        subprocess.Popen(
            command, stdout=report, stderr=subprocess.PIPE, text=True, errors="replace", env=environment
        ) as child,
    ):
        try:
            for line in child.stderr or ():
                last_line = line.rstrip()
                logging.getLogger("airflow.task.mentionary").info("%s", last_line)
        except BaseException:  # the task timed out or was stopped
            _stop(child)
            raise
        if child.wait():
            # A kill, such as for lack of memory, may not happen twice.
            is_transient = child.returncode == os.EX_TEMPFAIL or child.returncode < 0
            raise (Unavailable if is_transient else MentionaryError)(
                f"{arguments[0]} ended with status {child.returncode}. {last_line}"
            )
        report.seek(0)
        return json.load(report)


def _stop(child: subprocess.Popen[str]) -> None:
    child.send_signal(signal.SIGINT)
    try:
        child.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        child.kill()
