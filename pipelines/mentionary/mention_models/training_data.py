"""Which annotations does a mention's model learn from?"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from mentionary.arrays import Array, array_digest, lengths_of, ranks_in_runs, run_offsets, run_starts, scramble
from mentionary.kb.aliases import MAX_MODELLED_SENSES
from mentionary.tables import Table, sort_by, take, where
from mentionary.text.codes import SIDE_WORDS
from mentionary.text.contexts import Contexts, copy_ranges, windows


class Caps(NamedTuple):
    """Caps limit the annotations that are chosen for each sense."""

    articles_per_sense: int
    uses_per_article: int
    uses_per_sense: int


class TrainingData(NamedTuple):
    """One mention's chosen annotations. Those of one article are adjacent."""

    contexts: Contexts
    forms: Array
    caseless: Array
    articles: Array
    labels: Array  # positions in `senses`
    senses: Array  # entity keys, the most used first
    article_counts: Array  # for each sense, the articles that use it, chosen or not


def choose_annotations(annotations: Table, caps: Caps, min_senses: int) -> Table:
    """Returns each sense's annotations of lowest stable hash, by mention, with `label` and `articles` added."""
    draw = scramble(annotations["article"] ^ annotations["mention"])
    rows = annotations | {"draw": draw}
    rows = sort_by(rows, rows["mention"], rows["entity"], draw, rows["flag"], rows["start"])
    mention, entity = rows["mention"], rows["entity"]
    sense_offsets = run_offsets(mention, entity)
    firsts, sizes = sense_offsets[:-1], lengths_of(sense_offsets)
    articles_so_far = np.cumsum(run_starts(mention, entity, rows["draw"]))
    article_rank = articles_so_far - np.repeat(articles_so_far[firsts], sizes)
    article_counts = article_rank[sense_offsets[1:] - 1] + 1

    order = np.lexsort((entity[firsts], -article_counts, mention[firsts]))
    labels = np.empty(len(firsts), np.int64)
    labels[order] = ranks_in_runs(mention[firsts][order])
    senses_per_mention = lengths_of(run_offsets(mention[firsts]))
    wanted = (np.repeat(senses_per_mention, senses_per_mention) >= min_senses) & (labels < MAX_MODELLED_SENSES)

    rows |= {"label": np.repeat(labels, sizes), "articles": np.repeat(article_counts, sizes)}
    keep = np.repeat(wanted, sizes) & (article_rank < caps.articles_per_sense)
    keep &= ranks_in_runs(mention, entity, rows["draw"]) < caps.uses_per_article
    rows = where(rows, keep)
    rows = where(rows, ranks_in_runs(rows["mention"], rows["entity"]) < caps.uses_per_sense)
    return take(rows, np.lexsort((rows["draw"], rows["mention"])))


def training_data_in(chosen: Table, contexts: Contexts, rows: slice) -> TrainingData:
    """Returns the training data of the one mention that some rows of chosen annotations belong to."""
    labels = chosen["label"][rows]
    size = int(labels.max(initial=-1)) + 1
    senses, article_counts = np.zeros(size, np.int64), np.zeros(size, np.int64)
    senses[labels], article_counts[labels] = chosen["entity"][rows], chosen["articles"][rows]
    forms, caseless, articles = chosen["form"][rows], chosen["caseless"][rows], chosen["article"][rows]
    return TrainingData(contexts.select(rows), forms, caseless, articles, labels, senses, article_counts)


def data_digest(uses: TrainingData, *more: Array) -> int:
    """Returns a key for what a model can see of its annotations, and for nothing about where they are stored."""
    _, gaps, starts, ends = uses.contexts
    lefts, rights = windows(gaps, starts, ends, SIDE_WORDS)
    return array_digest(
        *copy_ranges(uses.contexts, lefts, rights), starts - lefts, ends - lefts, rights - lefts, *uses[1:], *more
    )


class Fitted(NamedTuple):
    """A trained model, with its accuracy and that of the most common sense."""

    model: Array
    accuracy: float | None  # on articles left out one at a time; None if no sense has a second article
    prior_accuracy: float | None


# Returns the terms of each of some entities' whole pages.
PageReader = Callable[[Array], list[Array]]


class ModelTrainer(Protocol):
    """How a preset trains the model of one mention."""

    caps: Caps

    def prepare(self, data: TrainingData, pages_of: PageReader) -> tuple[list[Array], Callable[[], Fitted]]:
        """Returns what else the model depends on, for its fingerprint, and the function that trains it."""

    def logits(self, model: Array, data: TrainingData) -> Array:
        """Returns a trained model's logits, by use and sense."""
