"""Parts of `train-mentions` that link the held-out articles as a user's text would be, and fit the ranker on that."""

from functools import partial

import numpy as np

from mentionary.arrays import Array, lengths_of
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, mapped_parts, scratch
from mentionary.build.held_out import articles_in, through, with_sentences
from mentionary.core.batch import ASKED
from mentionary.core.passages import Passages
from mentionary.corpus.articles import MAX_FITTING_ARTICLES
from mentionary.learning import mlp
from mentionary.linking.presets import methods_in
from mentionary.phases.score import Score
from mentionary.ranking.ranker import RANKER, built_in_ranker, features_of
from mentionary.ranking.ranker_features import FEATURES
from mentionary.storage.layout import numbered
from mentionary.storage.packs import write_pack
from mentionary.tables import Table, concatenate, take

_NO_EXAMPLES: Table = {
    "rows_offsets": np.zeros(1, np.int64),
    "rows": np.zeros((0, FEATURES), np.float32),
    "rows.is_right": np.zeros(0, bool),
}


def collect_ranker_examples(build: Build, partition: int) -> PartResult:
    """Stores the features of the candidates of a partition's held-out links, in their articles and alone."""
    articles = articles_in(
        build, partition, partial(HELD_OUT_RULE.read(build).is_for_fitting, at_most=MAX_FITTING_ARTICLES)
    )
    methods, parts = methods_in(build), [_NO_EXAMPLES]
    before_ranking = Score(methods.kb, methods.first_scorers()[:-1])
    for batch, answers in through(methods.retrieving(methods.parts("local")), with_sentences(articles), "local"):
        parts += [_examples(passages, answers) for passages in before_ranking.passages(batch)]
    path, rows = numbered(scratch(build.models), "ranker-examples", partition), concatenate(parts)
    write_pack(path, rows)
    return PartResult([path], {"examples that fit the ranker": len(rows["rows_offsets"]) - 1})


def _examples(passages: Passages, answers: Array) -> Table:
    offsets, sizes = passages.shortlist.offsets, lengths_of(passages.shortlist.offsets)
    is_right = passages.shortlist.keys == answers[passages.mentions].repeat(sizes)
    rows = {"rows_offsets": offsets, "rows": features_of(passages), "rows.is_right": is_right}
    return take(rows, np.flatnonzero((sizes > 0) & (passages.batch.mentions.roles[passages.mentions] == ASKED)))


def fit_ranker(build: Build, partitions: int) -> PartResult:
    """Fits the ranker on the examples of all partitions, and stores it."""
    with mapped_parts(build.models, "ranker-examples", partitions) as rows:
        fitted = mlp.fit(mlp.Examples(rows["rows"], rows["rows_offsets"], rows["rows.is_right"]), built_in_ranker())
    write_pack(RANKER.path(build), fitted._asdict())
    return PartResult([RANKER.path(build)])
