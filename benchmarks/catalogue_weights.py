"""Fits the weights of the catalogue's ranker, to be rounded into `name_ranker.py`.

It learns from diseases-train, and from the sample's own articles linked to a catalogue of the sample's entities. The
weight of examples comes from one half of diseases-train, after the other half is taught. A share of the mentions is
seen again without the right entity, so that the model learns when to answer NIL.
"""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.catalogues import CATALOGUES, ENCODER, gold_documents, loaded
from benchmarks.sample import SAMPLE, WORK, Rows, run, snapshot
from mentionary import Linker
from mentionary.arrays import Array, offsets_of, owners
from mentionary.core.options import Options
from mentionary.core.passages import passages_of
from mentionary.io.documents import checked
from mentionary.kb.entities import ENTITIES
from mentionary.learning.probabilities import softmax_or_none
from mentionary.ranking.name_ranker import FEATURE_NAMES, rank_matches
from mentionary.sources.wikipedia.dump_pages import first_pages
from mentionary.sources.wikipedia.wikitext import Scanner

_MIN_LINKS, _ARTICLES, _ARTICLE_CHARACTERS = 5, 600, 2500
_NIL_SHARE, _PENALTY = 0.08, 2e-4
# The training sets have few telling descriptions and no translated aliases, so these were chosen on the -dev sets.
_CHOSEN = {
    "beside": 3.0,
    "popularity": 6.0,
    "is main": 0.9,
    "support": 0.7,
    "described near": 2.0,
    "described in text": 1.5,
    "like others": 2.5,
    "kin": 6.0,
    "is loose": -1.2,
}
_QUALIFIER = re.compile(r" \(|, ")


class Choice(NamedTuple):
    features: Array  # a row for each candidate
    is_right: Array
    weight: float


def measure() -> Rows:
    diseases, training = CATALOGUES / "diseases.csv.gz", list(gold_documents("diseases-train"))
    table, articles = _sample_as_catalogue()
    of_wiki = _choices(loaded("sample-entities", table), articles)
    plain = _fit([of_wiki, *_with_and_without_examples(loaded("diseases", diseases), training)], 0)
    encoded = _fit(
        _with_and_without_examples(loaded("diseases-encoded", diseases, "--encoder", ENCODER), training), plain
    )
    return [
        {"feature": name, "alone": one, "with an encoder": other}
        for name, one, other in zip(FEATURE_NAMES, plain.tolist(), encoded.tolist(), strict=True)
    ]


def _with_and_without_examples(home: Path, documents: list[dict]) -> list[list[Choice]]:
    without, half = _choices(home, documents), WORK / "half.jsonl"
    half.write_text("".join(json.dumps(each) + "\n" for each in documents[::2]))
    run(home, "retrain", "--examples", half)
    return [without, _choices(home, documents[1::2])]


def _choices(home: Path, documents: Iterable[dict]) -> list[Choice]:
    """A phrase that is repeated counts by the root of its repeats."""
    linker, found, random = Linker.open(home), [], np.random.default_rng(0)
    snapshot = linker._snapshot
    for document in documents:
        spans = [(link["start"], link["end"]) for link in document["links"]]
        batch = snapshot.run([checked(None, document["text"], spans)], Options("local"))
        for passages in passages_of(batch, snapshot.kb.words.idf) if batch.matches else ():
            ranked = rank_matches(passages, batch.matches)
            for use in np.flatnonzero(passages.mentions < len(spans)).tolist():
                link, own = document["links"][passages.mentions[use]], slice(*ranked.offsets[use : use + 2])
                is_right = ranked.keys[own] == snapshot.kb.entity_key(None, None, link["catalogue_id"])
                found.append((document["text"][link["start"] : link["end"]].lower(), ranked.features[own], is_right))
    repeats, choices = Counter(phrase for phrase, *_ in found), []
    for phrase, features, is_right in found:
        choices.append(Choice(features, is_right, repeats[phrase] ** -0.5))
        if random.random() < _NIL_SHARE:
            choices.append(Choice(features[~is_right], is_right[~is_right], choices[-1].weight))
    return choices


def _fit(sets: list[list[Choice]], start: Array | float) -> Array:
    """A conditional logit, in which every set counts the same, and the weights are drawn towards `start`."""
    choices = [each for own in sets for each in own]
    x, is_right = (np.concatenate([each[column] for each in choices]) for column in (0, 1))
    offsets = offsets_of([len(each.is_right) for each in choices])
    shares = [np.array([each.weight for each in own]) for own in sets]
    weights, spans = np.concatenate([each / each.sum() / len(sets) for each in shares]), owners(offsets)

    def loss(w: Array) -> tuple[float, Array]:
        probabilities = softmax_or_none(x @ w, offsets)
        right, some = (np.bincount(spans, each, len(choices)) for each in (probabilities * is_right, probabilities))
        likelihoods = np.where(np.bincount(spans, is_right, len(choices)), right, 1 - some) + 1e-12
        slope = (weights[spans] * (probabilities - is_right)) @ x + 2 * _PENALTY * (w - start)
        return -weights @ np.log(likelihoods) + _PENALTY * np.sum((w - start) ** 2), slope

    bounds = [(_CHOSEN.get(name), _CHOSEN.get(name)) for name in FEATURE_NAMES]
    return minimize(loss, np.zeros(x.shape[1]) + start, jac=True, method="L-BFGS-B", bounds=bounds).x


def _sample_as_catalogue() -> tuple[Path, Iterator[dict]]:
    """A title's qualifier is part of the description, so that many rows share a name."""
    kb, table = snapshot().kb, WORK / "sample-entities.csv"
    entities, listed = kb.base[ENTITIES], set[int]()
    with table.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "name", "description", "popularity"])
        for row in np.flatnonzero(entities.popularity >= _MIN_LINKS).tolist():
            entity = kb.entity_at(entities, row)
            name, *qualifier = _QUALIFIER.split(entity.title, maxsplit=1)
            writer.writerow(
                [entities.keys[row], name, " ".join([*qualifier, entity.description or ""]), entity.popularity]
            )
            listed.add(entities.keys.item(row))

    def articles() -> Iterator[dict]:
        scanner = Scanner(kb.build.site)
        pages = (page for page in first_pages(max(SAMPLE.glob("*.xml*")), kb.build.site) if not page.redirect)
        for scan in (scanner.scan(page.text) for page in islice(pages, _ARTICLES)):
            end = min(scan.prose_end, _ARTICLE_CHARACTERS)
            links = [
                {"start": first, "end": last, "catalogue_id": str(key)}
                for first, last, title in zip(scan.starts, scan.ends, scan.targets, strict=True)
                if first < last <= end and (key := kb.entity_key(title)) in listed
            ]
            yield {"text": scan.text[:end], "links": links}

    return table, articles()
