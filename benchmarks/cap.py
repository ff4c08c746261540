"""What the default graph's cap and short window cost: `graph` on it, and on the exact graph of the same wiki."""

import numpy as np

from benchmarks.sample import Rows, snapshot, snapshot_with
from benchmarks.scoring import gain, right_answers
from mentionary.build.stages.link_graph import linked_entities
from mentionary.coherence import graph
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import ENTITIES
from mentionary.paper.parameters import PAPER_REACH
from mentionary.tables import concatenate


def measure() -> Rows:
    capped = snapshot()
    build, popularity = capped.build, capped.kb.base[ENTITIES].popularity
    links = concatenate([linked_entities(build, number) for number in range(Corpus(build.corpus).partitions)])
    caps = np.full(len(popularity), PAPER_REACH.cap, np.int32)
    every_edge = graph.connect(links["linked_offsets"], links["linked"], popularity, 0, caps, PAPER_REACH.window)
    exact = snapshot_with({graph.GRAPH: every_edge})
    return [
        {
            "gold": gold,
            "capped edges": len(capped.kb.base[graph.GRAPH].neighbours),
            "exact edges": len(every_edge.neighbours),
            "exact over capped": gain(gold, *(right_answers(each, gold, "graph") for each in (exact, capped))),
        }
        for gold in ("wiki-dev", "msnbc")
    ]
