"""Ten-word queries and two threads, beside the last commit whose kernels numba compiled. The median of five rounds.

Both link with a release that the old commit built, since it cannot open a newer one.
"""

import json
import subprocess
import sys
from statistics import median

from benchmarks.peers import earlier_mentionary
from benchmarks.sample import CORPUS, DATA, SAMPLE, WORK, Rows, process_options

_EARLIER, _ROUNDS = "3056fce", 5
_TIME = """
import gzip, json, sys, time
from concurrent.futures import ThreadPoolExecutor
from mentionary import Linker
stories = [json.loads(line)["text"] for line in gzip.open(sys.argv[1])][::10]
queries, linker = [" ".join(text.split()[at : at + 10]) for text in stories for at in (0, 40, 80)], Linker.open()

def seconds(work, count):
    work()
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) / count

def in_threads(threads):
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(linker.link, stories))

print(json.dumps({
    "a ten-word query, one call each": seconds(lambda: list(map(linker.link, queries)), len(queries)),
    "the same, in one link_many": seconds(lambda: list(linker.link_many(queries)), len(queries)),
    "a story, one thread": seconds(lambda: in_threads(1), len(stories)),
    "a story, two threads": seconds(lambda: in_threads(2), len(stories)),
}))
"""


def measure() -> Rows:
    earlier = earlier_mentionary(_EARLIER)
    options = process_options(home := WORK / "earlier-home", OPENBLAS_NUM_THREADS="1", PYTHONPATH="")
    if not home.exists():
        subprocess.run([earlier, "-m", "mentionary", "build", SAMPLE, *CORPUS], check=True, **options)
    arguments = "-c", _TIME, DATA / "news" / "bbc-2005.jsonl.gz"
    rounds = [
        [json.loads(subprocess.check_output([python, *arguments], **options)) for python in (sys.executable, earlier)]
        for _ in range(_ROUNDS)
    ]
    times = {work: [median(each[side][work] for each in rounds) for side in (0, 1)] for work in rounds[0][0]}
    return [
        {"work": work, "ms": 1000 * ours, "earlier ms": 1000 * theirs, "times as fast": theirs / ours}
        for work, (ours, theirs) in times.items()
    ]
