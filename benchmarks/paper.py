"""Each method of the paper preset on every gold set, spans given and always answering."""

from benchmarks.sample import GOLD, Rows, snapshot
from benchmarks.scoring import mentions_of, right_answers
from mentionary.core.options import METHODS


def measure() -> Rows:
    paper = snapshot("paper")
    return [
        {"gold": gold}
        | {method: float(right_answers(paper, gold, method).sum() / mentions_of(gold).sum()) for method in METHODS}
        for gold in GOLD
    ]
