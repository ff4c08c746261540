"""The annotations that a mention's model learns from, and how they are chosen."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, ranks_in_runs, run_offsets, run_starts, scramble, spread
from mentionary.tables import Table, sort_by, take, where
from mentionary.text.contexts import SIDE_WORDS, Contexts, windows

# Past this many senses, the tail keeps only its prior.
MAX_MODELLED_SENSES = 32


class Caps(NamedTuple):
    articles_per_sense: int
    uses_per_article: int
    uses_per_sense: int


class Uses(NamedTuple):
    """One mention's chosen annotations. Those of one article are adjacent."""

    contexts: Contexts
    forms: Array
    caseless: Array
    articles: Array
    labels: Array  # positions in `senses`
    senses: Array  # entity keys, the most used first
    votes: Array  # for each sense, the articles that use it, chosen or not


def choose(annotations: Table, caps: Caps, min_senses: int) -> Table:
    """Cap each sense by lowest stable hash. Adds the columns `label` and `votes`; rows come in mention order."""
    draw = scramble(annotations["article"] ^ annotations["mention"])
    rows = annotations | {"draw": draw}
    rows = sort_by(rows, rows["mention"], rows["entity"], draw, rows["flag"], rows["start"])
    mention, entity = rows["mention"], rows["entity"]
    sense_offsets = run_offsets(mention, entity)
    firsts, sizes = sense_offsets[:-1], np.diff(sense_offsets)
    articles_so_far = np.cumsum(run_starts(mention, entity, rows["draw"]))
    article_rank = articles_so_far - np.repeat(articles_so_far[firsts], sizes)
    votes = article_rank[sense_offsets[1:] - 1] + 1

    order = np.lexsort((entity[firsts], -votes, mention[firsts]))
    labels = np.empty(len(firsts), np.int64)
    labels[order] = ranks_in_runs(mention[firsts][order])
    senses_per_mention = np.diff(run_offsets(mention[firsts]))
    wanted = (np.repeat(senses_per_mention, senses_per_mention) >= min_senses) & (labels < MAX_MODELLED_SENSES)

    rows |= {"label": np.repeat(labels, sizes), "votes": np.repeat(votes, sizes)}
    keep = np.repeat(wanted, sizes) & (article_rank < caps.articles_per_sense)
    keep &= ranks_in_runs(mention, entity, rows["draw"]) < caps.uses_per_article
    rows = where(rows, keep)
    rows = where(rows, ranks_in_runs(rows["mention"], rows["entity"]) < caps.uses_per_sense)
    return take(rows, np.lexsort((rows["draw"], rows["mention"])))


def uses_in(chosen: Table, contexts: Contexts, rows: slice) -> Uses:
    labels = chosen["label"][rows]
    size = int(labels.max(initial=-1)) + 1
    senses, votes = np.zeros(size, np.int64), np.zeros(size, np.int64)
    senses[labels], votes[labels] = chosen["entity"][rows], chosen["votes"][rows]
    forms, caseless, articles = chosen["form"][rows], chosen["caseless"][rows], chosen["article"][rows]
    return Uses(contexts.select(rows), forms, caseless, articles, labels, senses, votes)


def uses_digest(uses: Uses, *more: Array) -> int:
    """Covers what a model can see of its annotations, and nothing about where they are stored."""
    terms, gaps, starts, ends = uses.contexts
    lefts, rights = windows(gaps, starts, ends, SIDE_WORDS)
    tokens = spread(lefts, rights)
    return array_digest(terms[tokens], gaps[tokens], starts - lefts, ends - lefts, rights - lefts, *uses[1:], *more)
