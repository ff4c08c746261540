"""CPU time of each method in one process, on the texts of msnbc. The best of four rounds."""

import time

from threadpoolctl import threadpool_limits

from benchmarks.sample import Rows, built
from benchmarks.scoring import documents_of
from mentionary import Document, Linker
from mentionary.records import Method


def measure() -> Rows:
    linker, gold, rows = Linker.open(built(), release=1), documents_of("msnbc"), []
    words = sum(len(document.text.split()) for document in gold)
    for given in True, False:
        documents = [Document(None, each.text, tuple(sorted(each.titles)) if given else None) for each in gold]
        seconds = {method: min(_seconds(linker, documents, method) for _ in range(4)) for method in linker.methods}
        rows.append(
            {"spans": "given" if given else "spotted"}
            | {f"{method}, words/s": round(words / taken) for method, taken in seconds.items()}
            | {"full over local": seconds["local"] / seconds["full"]}
        )
    return rows


def _seconds(linker: Linker, documents: list[Document], method: Method) -> float:
    with threadpool_limits(1):  # idle BLAS threads spin, which would count as work
        started = time.process_time()
        list(linker.link_many(documents, method=method))
        return time.process_time() - started
