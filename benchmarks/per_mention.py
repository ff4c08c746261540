"""What a mention's own weights add to the same features with the shared weights, by its number of examples.

On the wiki-dev mentions that have a model, and whose gold sense is one of the model's. The ranker plays no part.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.sample import GOLD, Rows, snapshot
from mentionary.arrays import Array, text_keys
from mentionary.artefacts.basis import Basis
from mentionary.candidates.look_up_forms import given_spans
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import follow
from mentionary.evaluation.gold_formats import read_gold
from mentionary.kb.aliases import annotations_path
from mentionary.linking.snapshot import Snapshot
from mentionary.scoring.mention_models import default_model, linear_model
from mentionary.scoring.mention_models.annotations import each_mention
from mentionary.scoring.mention_models.training_data import choose
from mentionary.storage.files import read_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import where
from mentionary.text.context_features import Cues, read_cues
from mentionary.text.contexts import Contexts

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
    shared = Basis(build.basis).shared_weights
    for bucket in range(build.buckets):
        annotations = read_parquet(annotations_path(build, bucket))
        annotations = where(annotations, np.isin(annotations["mention"], list(tests)))
        for mention, uses in each_mention(build, choose(annotations, default_model.CAPS, 2)):
            models = [default_model.train(uses, release.words.idf, shared, adapt).model for adapt in (False, True)]
            number += 1
            for cues, use, entity in tests[mention]:
                if entity in uses.senses:
                    choices = [0, *(linear_model.score(model, cues, cues.values, use).argmax() for model in models)]
                    yield len(uses.labels), *(uses.senses[choices] == entity), number


def gold_uses(release: Snapshot) -> dict[int, list[tuple[Cues, Array, int]]]:
    titles, site, tests = read_pack(Corpus(release.build.corpus).titles_path), release.build.site, defaultdict(list)
    for document in read_gold(GOLD["wiki-dev"], site.language).documents:
        analysis = release.analyzer.analyze(document.text)
        spans = given_spans(release.analyzer, document.text, analysis, list(document.titles))
        contexts = Contexts(analysis.tokens.terms, analysis.tokens.gaps, spans.starts, spans.ends)
        cues = read_cues(contexts, spans.phrases.forms, spans.phrases.caseless, release.words.idf)
        entities = follow(titles, text_keys([site.article_title(each[0]) or "" for each in document.titles.values()]))[
            0
        ]
        for use, (mention, entity) in enumerate(zip(spans.phrases.mentions.tolist(), entities.tolist(), strict=True)):
            tests[mention].append((cues, np.array([use]), entity))
    return tests
