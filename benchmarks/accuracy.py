"""Each method on every gold set, spans given and always answering; and `full` refitted without the network."""

import json

from benchmarks.sample import GOLD, Rows, built, run, snapshot, snapshot_with
from benchmarks.scoring import gain, mentions_of, right_answers
from mentionary.build.stages.train_global import held_out_examples
from mentionary.coherence import reranker
from mentionary.coherence.network_weights import NETWORK
from mentionary.coherence.reranker import RERANKER
from mentionary.core.options import METHODS

_GAINS = ("local", "prior"), ("graph", "prior"), ("full", "local"), ("full", "no network")


def measure() -> Rows:
    whole, rows = snapshot(), []
    ablated = snapshot_with({NETWORK: None, RERANKER: reranker.fit(held_out_examples(whole.build, None)[0])})
    reports = json.loads(run(built(), "evaluate", *GOLD.values(), "--format=json", "--release=1", "--method=local"))
    for gold, report in zip(GOLD, reports, strict=True):
        right = {method: right_answers(whole, gold, method) for method in METHODS}
        right["no network"] = right_answers(ablated, gold, "full")
        right["full at its threshold"] = right_answers(whole, gold, "full", whole.threshold)
        mentions = int(mentions_of(gold).sum())
        rows.append(
            {"gold": gold, "mentions": mentions}
            | {method: int(counts.sum()) / mentions for method, counts in right.items()}
            | {"ceiling": report["ceiling"]}
            | {f"{better} over {worse}": gain(gold, right[better], right[worse]) for better, worse in _GAINS}
        )
    return rows
