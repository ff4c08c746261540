"""The commands parse, call and print. Each imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import os
import sys

from mentionary.cli.output import note
from mentionary.errors import MentionaryError, Unavailable


def main() -> None:
    """Runs the command that the process was started with, and turns a user's mistake into a message."""
    # The imports make no garbage, and looking for some takes a fifth of a short command's time.
    gc.set_threshold(200_000, 20, 20)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # linking's matrices are small, and idle threads spin
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    from mentionary.cli.app import app

    try:
        app(prog_name="mentionary")
    except (MentionaryError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(os.EX_TEMPFAIL if isinstance(error, Unavailable) else os.EX_IOERR if isinstance(error, OSError) else 1)
    finally:
        gc.freeze()  # the same at exit
