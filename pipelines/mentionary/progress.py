"""Progress goes to standard error: as a bar in a terminal, and as a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress(stage: str) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that shows how far a step is, as a bar in a terminal and as lines elsewhere."""
    if not sys.stderr.isatty():
        yield _Lines(stage)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(stage, total=None)
        yield lambda step, done, total: bar.update(
            task, description=f"{stage}: {step}", completed=done, total=total or None
        )


class _Lines:
    def __init__(self, stage: str) -> None:
        self._stage, self._step, self._last = stage, "", 0.0

    def __call__(self, step: str, done: int, total: int) -> None:
        if step != self._step or time.monotonic() - self._last > _SECONDS_BETWEEN_LINES:
            self._step, self._last = step, time.monotonic()
            print(f"{self._stage}: {step} {done}" + f"/{total}" * bool(total), file=sys.stderr, flush=True)
