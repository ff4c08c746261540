"""What the default graph's cap and short window cost: `graph` on it, and on the exact graph of the same wiki."""

from benchmarks.sample import Rows, snapshot
from benchmarks.scoring import gain, right_answers
from mentionary.build.stages.link_graph import linked_entities
from mentionary.corpus.partitions import Corpus
from mentionary.scoring.coherence import graph
from mentionary.tables import concatenate


def measure() -> Rows:
    capped, exact = snapshot(), snapshot()
    build, popularity = capped.build, capped.entities["popularity"]
    links = concatenate([linked_entities(build, number) for number in range(Corpus(build.corpus).partitions)])
    exact.coherence.graph = graph.connect(
        links["linked_offsets"], links["linked"], popularity, 0, len(popularity), graph.EXACT
    )
    return [
        {
            "gold": gold,
            "capped edges": len(capped.coherence.graph.neighbours),
            "exact edges": len(exact.coherence.graph.neighbours),
            "exact over capped": gain(gold, *(right_answers(each, gold, "graph") for each in (exact, capped))),
        }
        for gold in ("wiki-dev", "msnbc")
    ]
