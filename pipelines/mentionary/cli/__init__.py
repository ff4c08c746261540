"""The command line: parse, call, print. Each command imports what it needs when it runs, so `--help` is quick."""

import gc
import io
import os
import sys

from mentionary.errors import MentionaryError, Unavailable


def main() -> None:
    # The imports make no garbage, and looking for some takes a fifth of a short command's time.
    gc.set_threshold(200_000, 20, 20)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # linking's matrices are small, and idle threads spin
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    from mentionary.cli.app import app

    try:
        app(prog_name="mentionary")
    except (MentionaryError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(os.EX_TEMPFAIL if isinstance(error, Unavailable) else os.EX_IOERR if isinstance(error, OSError) else 1)
    finally:
        gc.freeze()  # the same at exit
