"""Parts of `train-mentions` that fit the case model on held-out articles, for a basis that has none."""

import numpy as np

from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, mapped_parts, scratch
from mentionary.corpus.articles import MAX_FITTING_ARTICLES, read_articles
from mentionary.kb.base_segment import BaseSegment
from mentionary.learning import mlp
from mentionary.reading.case_features import FEATURES
from mentionary.reading.case_model import CASE_MODEL, case_evidence, usual_case
from mentionary.spotting.link_probability import wiki_phrases
from mentionary.storage.layout import numbered
from mentionary.storage.packs import write_pack
from mentionary.tables import Table, concatenate
from mentionary.text.codes import LOWER_CASE, NO_CASE, SENTENCE

_ARTICLE_WORDS, _STEPS = 800, 6000
_NO_EXAMPLES: Table = {"features": np.zeros((0, FEATURES), np.float32), "has_capital": np.zeros(0, bool)}


def collect_case_examples(build: Build, partition: int) -> PartResult:
    """Stores the features and the case of the words in mid-sentence, from the start of each held-out article."""
    articles, base = read_articles(build, partition), Base(build)
    pages, parts = articles.pages, [_NO_EXAMPLES]
    is_wanted = pages["is_held_out"] & base[HELD_OUT_RULE].is_for_fitting(pages["page_id"], MAX_FITTING_ARTICLES)
    for first, end in zip(pages["start"][is_wanted], pages["prose_end"][is_wanted], strict=True):
        tokens = articles.tokens.part(slice(first, min(end, first + _ARTICLE_WORDS)))[0]
        places = np.flatnonzero((tokens.gaps < SENTENCE) & (tokens.cases != NO_CASE))
        known = wiki_phrases(BaseSegment(base), tokens)
        features = case_evidence(base, tokens, known, np.zeros(len(tokens.codes), np.int64)).features(
            tokens.gaps, places
        )
        parts.append({"features": features, "has_capital": tokens.cases[places] != LOWER_CASE})
    write_pack(path := numbered(scratch(build.models), "case-examples", partition), concatenate(parts))
    return PartResult([path])


def fit_case_model(build: Build, partitions: int) -> PartResult:
    """Fits and stores the case model."""
    with mapped_parts(build.models, "case-examples", partitions) as rows:
        examples = mlp.Examples(rows["features"], np.arange(len(rows["has_capital"]) + 1), rows["has_capital"])
        write_pack(CASE_MODEL.path(build), mlp.fit(examples, usual_case(), _STEPS)._asdict())
    return PartResult([])
