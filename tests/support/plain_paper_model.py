"""The first paper's features, as plainly as they can be written."""

from collections import Counter
from math import log

import numpy as np


def plain_features(contexts, pages, words, parts):
    rows, bags, pages = [[] for _ in contexts], list(map(Counter, contexts)), list(map(Counter, pages))
    for page in pages:
        tf_idf = {w: n * log(len(pages) / sum(w in other for other in pages)) for w, n in sorted(page.items())}
        top = sorted((word for word in tf_idf if tf_idf[word]), key=lambda word: -tf_idf[word])[:words]
        for first in range(0, len(top), words // parts):
            for row, bag in zip(rows, bags, strict=True):
                shared = [word for word in top[first : first + words // parts] if word in bag]
                sums = [
                    len(shared),
                    sum(bag[word] for word in shared),
                    sum(tf_idf[word] for word in shared),
                    sum(bag[word] * tf_idf[word] for word in shared),
                ]
                row += [value / log(bag.total() + 1) for value in sums]
    return np.array(rows)
