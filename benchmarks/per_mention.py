"""What a mention's own weights add to the same features with the shared weights, by its number of examples.

On the wiki-dev mentions that have a model, and whose gold sense is one of the model's. The ranker plays no part.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.sample import GOLD, Rows, snapshot
from mentionary.arrays import Array
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.corpus.partitions import Corpus
from mentionary.evaluation.gold_formats import read_gold
from mentionary.linking.snapshot import Snapshot
from mentionary.mention_models import default_model, linear_model
from mentionary.mention_models.annotations import annotations_path, each_mention
from mentionary.mention_models.default_model import SHARED_WEIGHTS, DefaultTrainer
from mentionary.mention_models.training_data import choose_annotations
from mentionary.storage.parquet import read_parquet
from mentionary.tables import where
from mentionary.text.context_features import ContextFeatures, read_context_features
from mentionary.text.contexts import Contexts
from mentionary.text.spans import given_spans

_BANDS = {
    "2 to 9": (0, 10),
    "10 to 49": (10, 50),
    "50 to 199": (50, 200),
    "200 or more": (200, np.inf),
    "all": (0, np.inf),
}


def measure() -> Rows:
    examples, prior, shared, own, mentions = np.array(list(outcomes(snapshot()))).T
    rows = []
    for band, (low, high) in _BANDS.items():
        keep = (examples >= low) & (examples < high)
        gains = np.bincount(mentions[keep], own[keep] - shared[keep])
        rows.append(
            {
                "examples": band,
                "gold mentions": int(keep.sum()),
                "most common sense": float(prior[keep].mean()),
                "shared weights": float(shared[keep].mean()),
                "own weights": float(own[keep].mean()),
                "gain": float(gains.sum() / keep.sum()),
                "its standard error": float(np.sqrt(np.sum(gains**2)) / keep.sum()),
            }
        )
    return rows


def outcomes(release: Snapshot) -> Iterator[tuple[int, ...]]:
    """For each gold mention: its model's examples, whether each of the three is right, and a number for its phrase."""
    build, tests, number = release.build, gold_uses(release), 0
    shared, thrift = SHARED_WEIGHTS.read(build), HELD_OUT_RULE.read(build).thrift
    for bucket in range(build.buckets):
        annotations = read_parquet(annotations_path(build, bucket))
        annotations = where(annotations, np.isin(annotations["mention"], list(tests)))
        for mention, uses in each_mention(
            Corpus(build.corpus), choose_annotations(annotations, DefaultTrainer.caps, 2)
        ):
            models = [
                default_model.train(uses, release.kb.words.idf, shared, adapt, thrift).model for adapt in (False, True)
            ]
            number += 1
            for features, use, entity in tests[mention]:
                if entity in uses.senses:
                    choices = [0, *(linear_model.score(model, features, use).argmax() for model in models)]
                    yield len(uses.labels), *(uses.senses[choices] == entity), number


def gold_uses(release: Snapshot) -> dict[int, list[tuple[ContextFeatures, Array, int]]]:
    site, tests = release.build.site, defaultdict(list)
    for document in read_gold(GOLD["wiki-dev"], site.language).documents:
        analysis = release.kb.analyzer.analyze(document.text)
        spans = given_spans(release.kb.analyzer, analysis, list(document.titles))
        contexts = Contexts(analysis.tokens.terms, analysis.tokens.gaps, spans.starts, spans.ends)
        features = read_context_features(contexts, spans.phrases.forms, spans.phrases.caseless, release.kb.words.idf)
        entities = [release.kb.entity_key(site.article_title(each[0])) for each in document.titles.values()]
        for use, (mention, entity) in enumerate(zip(spans.phrases.mentions.tolist(), entities, strict=True)):
            tests[mention].append((features, np.array([use]), entity))
    return tests
