"""Drift shows in the share of NIL names, in the types of links and in their scores."""

from collections import Counter as Tally
from math import nan

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from mentionary.core.batch import UNKNOWN_NAME, Batch
from mentionary.records import TYPES

# A catalogue may have a type for each row, and each label costs Prometheus a series.
_MOST_TYPES = 50


class LinkMetrics:
    """Counts all that this process links, whatever a request's filters then leave of it."""

    def __init__(self, registry: CollectorRegistry) -> None:
        self._links = Counter("mentionary_links", "Links made.", ["type"], registry=registry)
        self._names = Counter("mentionary_names", "Names found, linked or not.", registry=registry)
        self._nil = Counter("mentionary_nil_names", "Names that got no entity.", registry=registry)
        self._share = Gauge(
            "mentionary_nil_share", "Of all names so far.", registry=registry, multiprocess_mode="mostrecent"
        )
        buckets = [tenths / 10 for tenths in range(1, 11)]
        self._scores = Histogram("mentionary_link_score", "The scores of links.", registry=registry, buckets=buckets)
        self._types = set(TYPES)

    def count(self, batch: Batch) -> None:
        links = [link for own in batch.all_links for link in own if link.title is not None]
        by_type = Tally(link.type or "untyped" for link in links)
        for kind, count in by_type.items():
            if len(self._types) < _MOST_TYPES:
                self._types.add(kind)
            self._links.labels(kind if kind in self._types else "other").inc(count)
        for link in links:
            self._scores.observe(link.score)
        nil = int(np.count_nonzero(batch.mentions.dropped == UNKNOWN_NAME))
        self._nil.inc(nil)
        self._names.inc(nil + len(links) - by_type["concept"])

    def set_share(self, of_all_workers: CollectorRegistry) -> None:
        nil, names = (of_all_workers.get_sample_value(f"mentionary_{name}_total") for name in ("nil_names", "names"))
        self._share.set((nil or 0) / names if names else nan)
