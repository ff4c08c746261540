"""Work that needs no stage of its own, such as a catalogue's learning, goes to Dask only if there is enough of it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from typing import Any

from mentionary.extras import has
from mentionary.settings import Settings

# Fewer are done before workers would have started.
_PARTS_FOR_DASK = 4


def run_parts(
    settings: Settings, log: Callable[[str], None], function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]
) -> Iterator[Any]:
    """Yields the result of each job, in any order."""
    if has("build") and (settings.dask_address or (len(jobs) >= _PARTS_FOR_DASK and settings.workers != 1)):
        from mentionary.build.executor.cluster import Cluster

        with Cluster(settings, log) as cluster:
            yield from cluster.stream(function, iter(jobs))
    else:
        yield from starmap(function, jobs)
