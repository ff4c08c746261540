"""The first paper's tables and figures, on ambiguous mentions drawn at random."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mentionary.arrays import Array, bucket_slice, scramble
from mentionary.artefacts.builds import Build
from mentionary.corpus.partitions import Corpus
from mentionary.errors import MentionaryError
from mentionary.experiments.trials import BASELINE, VALIDATION_SETS, Mention, Trial, trials
from mentionary.kb.aliases import ALIASES
from mentionary.kb.entities import ENTITIES
from mentionary.mention_models.annotations import WHOLE_PAGE, annotations_path, each_mention, page_terms
from mentionary.mention_models.training_data import choose_annotations
from mentionary.paper.learning_model import PaperTrainer
from mentionary.paper.pruning import likeness_of
from mentionary.storage.parquet import read_parquet
from mentionary.tables import where

Rows = list[dict[str, Any]]
# Runs a function over jobs on the cluster, and gives the results in the jobs' order.
FanOut = Callable[[str, Callable[..., Any], list[tuple[Any, ...]]], list[Any]]

# scikit-learn's classifiers cost some ten times all the rest.
_SHARE_FOR_CLASSIFIERS = 0.1
_SENSE_RANGES = (2, 2), (3, 3), (4, 5), (6, 10), (11, 20), (21, None)


def first_paper(
    build: Build, names: list[str], mentions: int, seed: int, fan_out: FanOut
) -> Iterator[tuple[str, Rows]]:
    """Yields the name and the rows of each experiment."""
    if "senses" in names:
        yield "senses", _senses(fan_out("count senses", _count_senses, [(build, n) for n in range(build.buckets)]))
    if not (names := [name for name in names if name != "senses"]):
        return
    keys = _draw(build, mentions, seed)
    for_classifiers = set(keys[: max(1, round(len(keys) * _SHARE_FOR_CLASSIFIERS))].tolist())
    keys = np.sort(keys[: len(for_classifiers)] if names == ["classifiers"] else keys)
    parts = [(bucket, keys[bucket_slice(keys, bucket, build.buckets)]) for bucket in range(build.buckets)]
    jobs = [(build, bucket, own, set(names), for_classifiers, seed) for bucket, own in parts if len(own)]
    results = [result for part in fan_out("try mentions", _try_mentions, jobs) for result in part]
    for name in names:
        yield name, _by_senses(results) if name == "by-senses" else _table(name, results)


def _draw(build: Build, count: int, seed: int) -> Array:
    aliases = ALIASES.read(build)
    keys = aliases.keys[aliases.used_sense_counts() > 1]
    if not len(keys):
        raise MentionaryError(f"{build.site.name} has no mention with several senses to experiment on.")
    return keys[np.argsort(scramble(keys ^ seed))[:count]]


def _try_mentions(
    build: Build, bucket: int, keys: Array, names: set[str], for_classifiers: set[int], seed: int
) -> list[tuple[int, list[Trial]]]:
    """Returns each mention's number of senses, and its trials."""
    annotations, entities, results = read_parquet(annotations_path(build, bucket)), ENTITIES.read(build), []
    chosen = choose_annotations(where(annotations, np.isin(annotations["mention"], keys)), PaperTrainer.caps, 2)
    for key, uses in each_mention(Corpus(build.corpus), chosen):
        mention = Mention(
            key, uses, page_terms(build, Corpus(build.corpus), uses.senses, WHOLE_PAGE), likeness_of(uses, entities)
        )
        wanted = names if key in for_classifiers else names - {"classifiers"}
        results.append((len(uses.senses), list(trials(mention, wanted, seed))))
    return results


def _table(name: str, results: list[tuple[int, list[Trial]]]) -> Rows:
    by_setting = defaultdict(list)
    for _, own in results:
        if any(trial.experiment == name for trial in own):
            for trial in own:
                if trial.experiment == name or (trial.experiment == BASELINE and name in ("words", "classifiers")):
                    by_setting[trial.setting].append(trial)
    rows = []
    for setting, found in sorted(by_setting.items(), key=lambda pair: pair[0][0]):
        counts, row = np.array([trial.counts for trial in found]), dict(setting) | {"mentions": len(found)}
        for number, validation in enumerate(VALIDATION_SETS):
            uses, answers, right = counts[:, number].T
            row[f"P {validation}"] = float(right.sum() / max(1, answers.sum()))
            if name in ("words", "classifiers"):
                row[f"mean P {validation}"] = float(np.mean(right / uses))
            else:
                row[f"R {validation}"] = float(right.sum() / uses.sum())
                row[f"F {validation}"] = float(2 * right.sum() / (uses.sum() + answers.sum()))
        if name in ("words", "classifiers"):
            row["seconds"] = round(sum(trial.seconds for trial in found), 1)
        rows.append(row | {"baseline": BASELINE} if found[0].experiment == BASELINE else row)
    return rows


def _by_senses(results: list[tuple[int, list[Trial]]]) -> Rows:
    """Returns quantiles of each mention's own precision, with 100 words in one part."""
    found = defaultdict(list)
    for senses, own in sorted(results, key=lambda result: result[0]):
        for trial in own:
            if trial.experiment == "words" and trial.setting[1:] == (("words", 100), ("parts", 1)):
                for validation, (uses, _, right) in zip(VALIDATION_SETS, trial.counts, strict=True):
                    found[trial.setting[0][1], validation, _range_of(senses)].append(right / uses)
    return [
        {"split": split, "set": validation, "senses": senses, "mentions": len(values)}
        | {f"{level}%": float(np.percentile(values, level)) for level in (5, 25, 50, 75, 95)}
        for (split, validation, senses), values in sorted(found.items(), key=lambda pair: pair[0][:2])
    ]


def _count_senses(build: Build, bucket: int) -> Array:
    """Returns, for each number of senses, the count of mentions and of their annotations."""
    rows = read_parquet(annotations_path(build, bucket), ["mention", "entity"])
    pairs = np.unique(np.column_stack(list(rows.values())), axis=0)
    senses, annotations = (np.unique(keys, return_counts=True)[1] for keys in (pairs[:, 0], rows["mention"]))
    return np.array([np.bincount(senses), np.bincount(senses, annotations)]).T


def _senses(parts: list[Array]) -> Rows:
    totals = np.zeros((max(map(len, parts)), 2))
    for part in parts:
        totals[: len(part)] += part
    return [
        {"senses": senses, "mentions": int(mentions), "mean annotations": annotations / mentions}
        for senses, (mentions, annotations) in enumerate(totals.tolist())
        if mentions
    ]


def _range_of(senses: int) -> str:
    low, high = next((low, high) for low, high in _SENSE_RANGES if high is None or senses <= high)
    return str(low) if low == high else f"{low}-{high or ''}"
