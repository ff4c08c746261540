"""Experiments run on the cluster, and each is recorded as it finishes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.build.executor.cluster import Cluster
from mentionary.build.executor.stage_steps import Progress
from mentionary.errors import MentionaryError
from mentionary.evaluation.gold_formats import read_gold
from mentionary.experiments import FIRST_PAPER, SECOND_PAPER
from mentionary.experiments.first_paper import first_paper
from mentionary.experiments.second_paper import second_paper
from mentionary.extras import has, need
from mentionary.linking.opening import build_of
from mentionary.registry.experiment_results import record_experiment
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Release


class ExperimentSettings(NamedTuple):
    """The options of `mentionary experiment`."""

    seed: int
    mentions: int
    seeds: int
    gold: Sequence[Path]


def run_experiments(
    registry: Registry,
    release: Release,
    names: list[str],
    wanted: ExperimentSettings,
    progress: Progress,
    log: Callable[[str], None],
) -> Iterator[dict[str, Any]]:
    """Yields the record of each experiment. With no names, it runs all that the release allows."""
    build = replace(build_of(registry, release), caught_up=None)  # the papers' tables are of the dump
    for path in wanted.gold:
        read_gold(path, build.site.language)
    can_measure = bool(wanted.gold or registry.base(release.base).report["extend"]["counts"]["held-out articles"])
    if not build.inputs and SECOND_PAPER.keys() & names:
        raise MentionaryError(f"Release {release.id} has no document model. Build with --until train-global.")
    if SECOND_PAPER.keys() & names:
        need("network")
    if not names and not (build.inputs and can_measure and has("network")):
        log(
            "The second paper's experiments are left out: they need a document model, the extra `network`, and "
            "held-out articles or --gold."
        )
        names = list(FIRST_PAPER)
    first, second = ([name for name in paper if name in names or not names] for paper in (FIRST_PAPER, SECOND_PAPER))
    with Cluster(registry.settings, log) as cluster:

        def fan_out(step: str, function: Callable[..., Any], jobs: list[tuple[Any, ...]]) -> list[Any]:
            results = {}
            for number, result in cluster.map(_numbered, [(n, function, job) for n, job in enumerate(jobs)]):
                results[number] = result
                progress(step, len(results), len(jobs))
            return [results[number] for number in range(len(jobs))]

        settings: dict[str, Any] = {"seed": wanted.seed, "mentions": wanted.mentions}
        for name, rows in first_paper(build, first, wanted.mentions, wanted.seed, fan_out):
            yield record_experiment(registry, name=name, release=release.id, settings=settings, rows=rows)
        settings = {"seed": wanted.seed, "seeds": wanted.seeds, "gold": list(map(str, wanted.gold))}
        seeds = range(wanted.seed, wanted.seed + wanted.seeds)
        for name, rows in second_paper(build, second, wanted.gold, seeds, fan_out) if second else ():
            yield record_experiment(registry, name=name, release=release.id, settings=settings, rows=rows)


def _numbered(number: int, function: Callable[..., Any], job: tuple[Any, ...]) -> tuple[int, Any]:
    return number, function(*job)
