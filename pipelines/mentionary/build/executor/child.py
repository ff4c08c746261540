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
_ERROR = "Error: "
_log = logging.getLogger("airflow.task.mentionary")


def run_in_child(*arguments: str, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Runs a command of the CLI, logs its progress as it comes, and returns its report. Secrets go in `variables`."""
    command, last_line, errors = [sys.executable, "-m", "mentionary", *arguments], "", []
    environment = {**os.environ, **(variables or {})}
    with (
        tempfile.TemporaryFile() as report,
        subprocess.Popen(
            command, stdout=report, stderr=subprocess.PIPE, text=True, errors="replace", env=environment
        ) as child,
    ):
        try:
            for line in child.stderr or ():
                if (last_line := line.rstrip()).startswith(_ERROR):
                    errors.append(last_line)
                else:
                    _log.info("%s", last_line)
        except BaseException:  # the task timed out or was stopped
            _stop(child)
            raise
        # The caller logs the cause of a failure.
        cause = errors.pop().removeprefix(_ERROR) if child.wait() > 0 and errors else None
        for line in errors:
            _log.info("%s", line)
        if child.returncode:
            # A kill, such as for lack of memory, may not happen twice.
            is_transient = child.returncode == os.EX_TEMPFAIL or child.returncode < 0
            raise (Unavailable if is_transient else MentionaryError)(
                cause or f"{arguments[0]} ended with status {child.returncode}. {last_line}"
            )
        report.seek(0)
        return json.load(report)


def _stop(child: subprocess.Popen[str]) -> None:
    child.send_signal(signal.SIGINT)
    try:
        child.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        child.kill()
