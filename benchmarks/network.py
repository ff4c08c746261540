"""What the network adds to `full`: as built, on labels that follow the corpus prior, and with pretrained word vectors.

Each row is over the same release with its reranker refitted without a network.
"""

import json
import os
import shutil
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from benchmarks.sample import WORK, Rows, built, run, snapshot
from benchmarks.scoring import mentions_of, right_answers
from mentionary.build.stages.train_global import held_out_examples, train_a_round
from mentionary.coherence import network, reranker
from mentionary.coherence.label_files import read_labels
from mentionary.coherence.network_weights import NETWORK, Weights, initial_weights, weights_in
from mentionary.coherence.reranker import RERANKER
from mentionary.kb.entities import ENTITIES
from mentionary.kb.vectors import WORD_VECTORS
from mentionary.linking.opening import open_release
from mentionary.linking.snapshot import Snapshot
from mentionary.ranking.corpus_prior import CORPUS_PRIOR
from mentionary.settings import Settings

_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_SETS = "wiki-dev", "msnbc", "cweb", "tweeki", "reuters-128"
_ROUNDS = 3


def measure() -> Rows:
    own, rows = snapshot(), []
    releases = {"the dump's": own, "pretrained": open_release(Settings(home=pretrained(), database_url=None), None)[1]}
    for vectors, release in releases.items():
        networks = {"none": None, "as built": release.kb.base[NETWORK]}
        if release is own:
            networks["labels by the corpus prior"] = _trained_by_prior(own)
        for name, weights in networks.items():
            fitted = reranker.fit(held_out_examples(release.build, weights)[0])
            release.kb.base._loaded |= {NETWORK: weights, RERANKER: fitted}
            shares = {
                gold: float(right_answers(release, gold, "full").sum() / mentions_of(gold).sum()) for gold in _SETS
            }
            rows.append({"word vectors": vectors, "network": name} | shares)
    return rows


def _trained_by_prior(release: Snapshot) -> Weights:
    """E+ is what the mention's own context and the corpus like best, in place of what the graph does."""
    base, groups = release.kb.base, read_labels(release.build)
    for group in groups:
        keys = base[ENTITIES].keys[group["entities"]]
        texts = base[CORPUS_PRIOR].texts_by_other_names(group["mentions"].repeat(keys.shape[1]), keys.ravel())
        liked = group["probabilities"] * np.sqrt(1 + texts.reshape(keys.shape))
        group["positives"] = np.argsort(-liked, axis=1, kind="stable")[:, : network.POSITIVES_IN_TRAINING]
    state = initial_weights(base[WORD_VECTORS].dimensions)._asdict()
    for number in range(_ROUNDS):
        state = train_a_round(release.build, groups, state, number)[0]
    return weights_in(state)


def pretrained() -> Path:
    """A copy of the sample's home, whose last release has the input embeddings of a model as its word vectors."""
    if not (home := WORK / "pretrained").exists():
        shutil.copytree(built(), home, copy_function=_link_or_copy)
    _write_vectors(path := WORK / "pretrained.txt")
    run(home, "build", "--word-vectors", path)
    return home


def _link_or_copy(source: str, target: str) -> None:
    (os.link if source.endswith((".pack", ".parquet")) else shutil.copy2)(source, target)


def _write_vectors(path: Path) -> None:
    stored = Path(hf_hub_download(_MODEL, "model.safetensors")).read_bytes()
    start = 8 + int.from_bytes(stored[:8], "little")
    entry = json.loads(stored[8:start])["embeddings.word_embeddings.weight"]
    vectors = np.frombuffer(stored[start:][slice(*entry["data_offsets"])], np.float32).reshape(entry["shape"])
    vectors = vectors - vectors.mean(axis=0)
    rows = json.loads(Path(hf_hub_download(_MODEL, "tokenizer.json")).read_bytes())["model"]["vocab"]
    with path.open("w", encoding="utf-8") as file:
        for word in filter(str.isalnum, sorted(rows, key=rows.get)):
            print(word, *(f"{value:.4f}" for value in vectors[rows[word]].tolist()), file=file)
