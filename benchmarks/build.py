"""A build of the sample from nothing, on two workers: time, the largest worker's memory, and disk."""

from benchmarks.sample import CORPUS, SAMPLE, WORK, Rows, warm_up, watch_stages


def measure() -> Rows:
    warm_up()
    return watch_stages(WORK / "default", SAMPLE, *CORPUS)
