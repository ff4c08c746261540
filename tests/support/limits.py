"""A limit that turns work which would not end into a failure. It is far above any speed target."""

import signal
from contextlib import contextmanager

import pytest


@contextmanager
def cpu_limit(seconds):
    """It counts this process's own time, so a busy machine does not set it off."""

    def fail(*_):
        pytest.fail(f"not done after {seconds} s of CPU time")

    before = signal.signal(signal.SIGVTALRM, fail)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
