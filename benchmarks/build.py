"""A build of the sample from nothing, on two workers: time, the largest worker's memory, and disk."""

from benchmarks.sample import CORPUS, SAMPLE, WORK, Rows, watch_stages


def measure() -> Rows:
    return watch_stages(WORK / "default", SAMPLE, *CORPUS)
