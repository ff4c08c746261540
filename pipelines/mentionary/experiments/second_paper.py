"""The second paper's tables and figures, for which its network is trained in several ways and seeds."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.build.stages.train_global import train_a_round
from mentionary.coherence import network
from mentionary.coherence.groups import WIDTH
from mentionary.coherence.label_files import network_scores, read_groups, read_labels
from mentionary.coherence.network_weights import initial_weights, weights_in
from mentionary.corpus.partitions import Corpus
from mentionary.errors import MentionaryError
from mentionary.evaluation.gold_formats import read_gold
from mentionary.experiments import linked_groups
from mentionary.experiments.first_paper import FanOut, Rows
from mentionary.kb.vectors import WORD_VECTORS
from mentionary.linking.presets import preset_of
from mentionary.storage.layout import EXPERIMENTS
from mentionary.storage.object_store import matching, remove
from mentionary.tables import Table

_HELD_OUT = "held-out articles"
_DOCUMENTS = 10, 100, 1000


class Variant(NamedTuple):
    on_links: bool = False  # in place of weak labels
    without: str | None = None  # the weights that are held at zero
    documents: int | None = None


_TABLES = {
    "supervision": {"weak labels": Variant(), "Wikipedia's links": Variant(on_links=True)},
    "ablations": {
        "whole model": Variant(),
        "without local": Variant(without="word_fit"),
        "without attention": Variant(without="attention"),
    },
    "documents": {f"{count:,}": Variant(documents=count) for count in _DOCUMENTS} | {"all": Variant()},
}


def second_paper(
    build: Build, names: list[str], gold: Sequence[Path], seeds: range, fan_out: FanOut
) -> Iterator[tuple[str, Rows]]:
    """Yields the name and the rows of each experiment."""
    partitions = range(Corpus(build.corpus).partitions)
    folder = build.home / EXPERIMENTS / uuid.uuid4().hex  # in the home, which all workers can reach
    with ExitStack() as temporary:
        temporary.callback(remove, folder)
        jobs: list[tuple[Any, ...]] = [(build, number, folder / f"0-{number}.parquet") for number in partitions]
        links = [sum(fan_out("read held-out articles", linked_groups.from_held_out, jobs))]
        jobs = [
            (build, read_gold(path, build.site.language), folder / f"{number}-0.parquet")
            for number, path in enumerate(gold, 1)
        ]
        links += fan_out("read gold", linked_groups.from_gold, jobs)
        sets = [
            (number, name, links[number])
            for number, name in enumerate([_HELD_OUT, *(path.name for path in gold)])
            if links[number]
        ]
        if not sets:
            raise MentionaryError("The wiki is too small to hold articles out. Give --gold FILE to measure on.")
        if "supervision" in names:
            jobs = [(build, number, folder / f"links-{number}.parquet") for number in partitions]
            fan_out("read articles' links", linked_groups.from_articles, jobs)
        variants = list(dict.fromkeys(variant for name in names for variant in _TABLES.get(name, {}).values()))
        runs = [(variant, seed) for variant in variants for seed in seeds]
        results = fan_out("train", _train, [(build, folder, len(links), *run) for run in runs])
        right = np.array(results).reshape(len(variants), len(seeds), len(links))
        for name in names:
            rows: Rows = []
            for number, measured_on, size in sets:
                groups = list(read_groups(matching(folder, f"{number}-*.parquet")))
                found = _recalls(groups, size) if name == "candidates" else []
                for label, variant in _TABLES.get(name, {}).items():
                    found.append({_HEADINGS[name]: label} | _interval(right[variants.index(variant), :, number] / size))
                if name == "ablations":
                    alone = sum(_right(group, group["alone"]) for group in groups)
                    found.append({_HEADINGS[name]: "no network (s_c)", "accuracy": alone / size, "±95%": None})
                rows += [{"measured on": measured_on, "links": size} | row for row in found]
            yield name, rows


_HEADINGS = {"supervision": "trained on", "ablations": "model", "documents": "documents"}


def _train(build: Build, folder: Path, sets: int, variant: Variant, seed: int) -> list[int]:
    """Returns the right answers in each set, by ŝ + s_c over E+, after one round of training."""
    base, sizes, random = Base(build), preset_of(build).methods.network_sizes, np.random.default_rng(seed)
    groups = list(read_groups(matching(folder, "links-*.parquet"))) if variant.on_links else read_labels(build)
    if not groups:
        raise MentionaryError("The release has no weak labels to train on. Build it with a larger --corpus.")
    groups = [groups[number] for number in random.permutation(len(groups))[: variant.documents]]
    state = initial_weights(base[WORD_VECTORS].dimensions, seed)._asdict()
    weights = weights_in(train_a_round(build, groups, state, seed, variant.without)[0])

    def right(group: Table) -> int:
        scores = network_scores(base, sizes, weights, group)[1]
        return _right(group, network.only(group["positives"], scores + group["with_network"]))

    return [sum(map(right, read_groups(matching(folder, f"{number}-*.parquet")))) for number in range(sets)]


def _right(group: Table, scores: Array) -> int:
    best = np.where(group["probabilities"] > 0, scores, -np.inf).argmax(axis=1)
    return int(group["is_right"][np.arange(len(best)), best].sum())


def _recalls(groups: list[Table], links: int) -> Rows:
    ranked = [np.take_along_axis(group["is_right"], group["ranking"], axis=1) for group in groups]
    found = np.concatenate([np.zeros((0, WIDTH), bool), *ranked]).sum(axis=0).cumsum()
    return [{"candidates": count, "recall": right / links} for count, right in enumerate(found.tolist(), 1)]


def _interval(accuracies: Array) -> dict[str, float | None]:
    from scipy.stats import t

    count = len(accuracies)
    half = float(t.ppf(0.975, count - 1) * accuracies.std(ddof=1) / count**0.5) if count > 1 else None
    return {"accuracy": float(accuracies.mean()), "±95%": half}
