"""A method is seven phases. Each adds columns to a batch's tables, and says which it needs."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import ClassVar

from mentionary.core.batch import Batch


class Phase(ABC):
    """Is given what it needs when it is made, and never asks which method it is part of."""

    name: ClassVar[str]
    # Such as `mentions.spans`, or `known` for one of the batch's own.
    reads: ClassVar[frozenset[str]] = frozenset()
    writes: ClassVar[frozenset[str]]

    @abstractmethod
    def run(self, batch: Batch) -> int:
        """Adds its columns, and returns the number of tokens, mentions, candidates or links that it gave."""


def columns(**by_table: str) -> frozenset[str]:
    """Returns the full names of some columns, which have spaces between them."""
    named = ((table, name) for table, names in by_table.items() for name in names.split())
    return frozenset(name if table == "batch" else f"{table}.{name}" for table, name in named)


class PhaseTotals:
    """The seconds that each phase has taken, and the rows that it has given."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.rows: Counter[str] = Counter()
        self._told: dict[str, tuple[float, int]] = {}

    def since_last_asked(self) -> Iterator[tuple[str, float, int]]:
        """Yields each phase that has run meanwhile, with its seconds and rows since then."""
        for phase, seconds in list(self.seconds.items()):
            before, now = self._told.get(phase, (0, 0)), (seconds, self.rows[phase])
            if now != before:
                self._told[phase] = now
                yield phase, max(0, now[0] - before[0]), max(0, now[1] - before[1])


class Pipeline:
    """Some phases in an order that works."""

    def __init__(self, phases: Sequence[Phase], totals: PhaseTotals | None = None) -> None:
        written = frozenset[str]()
        for phase in phases:
            if missing := phase.reads - written:
                raise TypeError(f"The phase {phase.name} reads {min(missing)}, which no phase before it writes.")
            written |= phase.writes
        self.phases, self.totals = phases, totals or PhaseTotals()

    def run(self, batch: Batch) -> Batch:
        """Returns the same batch, filled in."""
        seconds, rows, before = self.totals.seconds, self.totals.rows, perf_counter()
        for phase in self.phases:
            count, now = phase.run(batch), perf_counter()
            rows[phase.name] += count
            seconds[phase.name] += now - before
            before = now
        return batch
