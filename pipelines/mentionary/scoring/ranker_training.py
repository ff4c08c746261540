"""These parts of `train-mentions` link the held-out articles as a user's text would be, and fit the ranker on that."""

from collections.abc import Iterator

import numpy as np

from mentionary.arrays import Array, lengths_of, offsets_of, owners
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.candidates.look_up_forms import BackOff, LookUp
from mentionary.candidates.shortlists import passages
from mentionary.corpus.articles import MAX_FITTING_ARTICLES, held_out_texts, read_articles
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning import mlp
from mentionary.scoring.mention_models.model_format import LINEAR
from mentionary.scoring.mention_models.model_scores import LinearKind, MentionModels
from mentionary.scoring.ranker import RANKER, built_in_ranker
from mentionary.scoring.ranker_features import FEATURES, features_of
from mentionary.scoring.rare_senses import AddRareSenses
from mentionary.steps.state import LinkingState, Step
from mentionary.storage.layout import numbered
from mentionary.storage.packs import gather_packs, write_pack
from mentionary.tables import Table, concatenate
from mentionary.text.analyzer import Tokens
from mentionary.text.spans import token_spans

_NO_EXAMPLES: Table = {
    "rows_offsets": np.zeros(1, np.int64),
    "rows": np.zeros((0, FEATURES), np.float32),
    "rows.is_right": np.zeros(0, bool),
}


def collect_ranker_examples(build: Build, partition: int) -> PartResult:
    """Stores the features of the candidates of a partition's held-out links."""
    articles, kb = read_articles(build, partition), KnowledgeBase(build)
    parts = [_NO_EXAMPLES]
    for text in held_out_texts(
        articles, kb.base[HELD_OUT_RULE].is_for_fitting(articles.pages["page_id"], MAX_FITTING_ARTICLES)
    ):
        parts += _examples(kb, *text)
    path, rows = numbered(scratch(build.models), "ranker-examples", partition), concatenate(parts)
    write_pack(path, rows)
    return PartResult([path], {"examples that fit the ranker": len(rows["rows_offsets"]) - 1})


def _examples(kb: KnowledgeBase, tokens: Tokens, starts: Array, ends: Array, answers: Array) -> Iterator[Table]:
    state = LinkingState.of_spans(tokens, token_spans(tokens, starts, ends))
    before_ranking: list[Step] = [MentionModels(kb, {LINEAR: LinearKind()}), AddRareSenses()]
    for passage in passages(state.through([BackOff(kb, searches_titles=True), LookUp(kb)]), kb.words):
        state.passage = passage
        state.through(before_ranking)
        offsets, sizes = passage.shortlist.offsets, lengths_of(passage.shortlist.offsets)
        yield {
            "rows_offsets": offsets_of(sizes[sizes > 0]),
            "rows": features_of(state, passage, kb.words.idf),
            "rows.is_right": passage.shortlist.keys == answers[passage.spans[owners(offsets)]],
        }


def fit_ranker(build: Build, partitions: int) -> PartResult:
    """Fits the ranker on the examples of all partitions, and stores it."""
    rows = gather_packs(numbered(scratch(build.models), "ranker-examples", number) for number in range(partitions))
    fitted = mlp.fit(mlp.Examples(rows["rows"], rows["rows_offsets"], rows["rows.is_right"]), built_in_ranker())
    write_pack(RANKER.path(build), fitted._asdict())
    return PartResult([RANKER.path(build)])
