"""Whether the vectors carry signal: nearest neighbours, and q_wiki alone on held-out links beside a blind choice."""

import numpy as np

from benchmarks.sample import Rows, snapshot
from mentionary.coherence.groups import BY_PROBABILITY, WIDTH
from mentionary.coherence.label_files import read_held_out, vectors_of
from mentionary.kb.entities import ENTITIES
from mentionary.kb.vectors import WORD_VECTORS

_POPULAR = 20_000
_SHOWN = "Jazz", "Norway", "Oxygen", "Microsoft"


def measure() -> Rows:
    base, hits, blind = snapshot().kb.base, [], []
    for group in read_held_out(base.build, skipping="features"):
        # The later slots were picked for their q_wiki, which would be no fair test of it.
        is_filled = (group["probabilities"] > 0) & (np.arange(WIDTH) < BY_PROBABILITY)
        rows = np.flatnonzero(group["is_asked"] & (group["is_right"] & is_filled).any(axis=1) & is_filled[:, 1])
        context = base[WORD_VECTORS].vectors[group["window"][rows]].sum(axis=1)
        fits = np.einsum("nkd,nd->nk", vectors_of(base, group)[rows], context)
        hits += group["is_right"][rows, np.where(is_filled[rows], fits, -np.inf).argmax(axis=1)].tolist()
        blind += (1 / is_filled[rows].sum(axis=1)).tolist()

    popular = np.argsort(-base[ENTITIES].popularity, kind="stable")[:_POPULAR]
    titles, vectors = base[ENTITIES].titles(popular), vectors_of(base, {"entities": popular[None]})[0]
    nearest = {title: np.argsort(-vectors @ vectors[titles.index(title)])[1:5] for title in _SHOWN}
    return [
        {"what": "held-out links", "result": len(hits)},
        {"what": "q_wiki alone", "result": float(np.mean(hits))},
        {"what": "a blind choice", "result": float(np.mean(blind))},
        *({"what": title, "result": "; ".join(titles[row] for row in rows)} for title, rows in nearest.items()),
    ]
