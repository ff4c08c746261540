"""Raw text beside spaCy's names with their most common sense; and calibration."""

from benchmarks.peers import with_spacy
from benchmarks.sample import GOLD, Rows, snapshot
from benchmarks.scoring import documents_of
from mentionary.core.options import METHODS, Options
from mentionary.evaluation.gold import Gold
from mentionary.evaluation.judge import Guesses, Judge
from mentionary.evaluation.outcomes import Guess, calibration_error, precision_recall
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document

_FIND_NAMES = """
import json, sys, spacy
numbers = {"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"}
documents = spacy.load("en_core_web_sm").pipe(json.load(sys.stdin))
print(json.dumps([[(e.start_char, e.end_char) for e in each.ents if e.label_ not in numbers] for each in documents]))
"""


def measure() -> Rows:
    release, rows = snapshot(), list[tuple[str, float]]()
    judge = Judge(release.kb)
    for name in "msnbc", "reuters-128":
        gold = Gold(documents_of(name))
        ours = judge.outcomes(gold, judge.guesses(gold, release, Options("full", "names"), True), release.threshold)
        for who, outcomes in ("full", ours), ("spaCy and prior", judge.outcomes(gold, _by_spacy(release, gold))):
            figures = outcomes.figures()
            rows += [(f"{name}, {who}: {task} F1", figures[task]["exact"]["f1"]) for task in ("spotting", "end_to_end")]
            rows += [(f"{name}, {who}: NIL accuracy", figures["nil_accuracy"])] * (name != "msnbc")
    others = [document for name in GOLD if name != "wiki-dev" for document in documents_of(name)]
    for name, documents, methods in ("wiki-dev", documents_of("wiki-dev"), METHODS), ("the others", others, ["full"]):
        for method in methods:
            outcomes = judge.outcomes(gold := Gold(documents), judge.guesses(gold, release, Options(method), False))
            _, precision, recall = precision_recall(*outcomes.scored(), outcomes.linked)
            rows.append((f"{name}, {method}: calibration error", calibration_error(*outcomes.scored())))
            rows.append((f"{name}, {method}: recall at precision .90", recall[precision >= 0.9].max(initial=0)))
    rows.append(("the default threshold", release.threshold))
    return [{"what": what, "result": float(result)} for what, result in rows]


def _by_spacy(release: Snapshot, gold: Gold) -> list[Guesses]:
    texts = [document.text for document in gold.documents]
    names = with_spacy(_FIND_NAMES, texts)
    documents = (Document(None, text, spans) for text, spans in zip(texts, names, strict=True))
    return [
        {(link.start, link.end): Guess(link.title, link.score) for link in release.link(each, Options("prior"))}
        for each in documents
    ]
