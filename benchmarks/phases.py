"""Where the time of `full` goes, its Python calls, and what a second thread gives. The median of nine rounds."""

import cProfile
import gzip
import json
import pstats
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from statistics import median

from threadpoolctl import threadpool_limits

from benchmarks.sample import DATA, Rows, snapshot, timed
from mentionary import Linker

_STORIES, _ROUNDS = 200, 9


def stories_and_queries() -> tuple[list[str], list[str]]:
    """Some BBC stories, and three runs of ten words from each."""
    with gzip.open(DATA / "news" / "bbc-2005.jsonl.gz") as file:
        stories = [json.loads(line)["text"] for line in islice(file, 0, 10 * _STORIES, 10)]
    return stories, [" ".join(text.split()[at : at + 10]) for text in stories for at in (0, 40, 80)]


def measure() -> Rows:
    release, rows = snapshot(), []
    linker, (stories, queries) = Linker(1, release), stories_and_queries()
    for what, texts, size in (
        ("stories, 100 a call", stories, 100),
        ("stories, one a call", stories, 1),
        ("ten-word texts, 64 a call", queries[:576], 64),
        ("ten-word texts, one a call", queries, 1),
    ):
        calls = [texts[first : first + size] for first in range(0, len(texts), size)]
        link = (lambda call: linker.link(*call)) if size == 1 else (lambda call: list(linker.link_many(call)))
        with threadpool_limits(1):
            _in_threads(1, link, calls)
            profile = cProfile.Profile()
            profile.runcall(list, map(link, calls))
            rounds = [(_in_threads(1, link, calls), _in_threads(2, link, calls)) for _ in range(_ROUNDS)]
            release.totals.seconds.clear()
            _in_threads(1, link, calls)
        seconds = release.totals.seconds
        rows.append(
            {"work": what, "ms a text": 1000 * median(one for one, _ in rounds) / len(texts)}
            | {"Python calls a text": pstats.Stats(profile).total_calls / len(texts)}
            | {"two threads over one": median(one / two for one, two in rounds)}
            | {phase: taken / sum(seconds.values()) for phase, taken in seconds.items()}
        )
    return rows


def _in_threads(threads: int, link: Callable[[list[str]], object], calls: Sequence[list[str]]) -> float:
    with ThreadPoolExecutor(threads) as pool:
        return timed(lambda: list(pool.map(link, calls)))
