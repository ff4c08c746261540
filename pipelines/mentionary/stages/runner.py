"""A run: planned once, then its stages, in one process or one each, with every outcome in the registry."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mentionary.arrays import digest
from mentionary.errors import MentionaryError
from mentionary.linking.linker import build_of
from mentionary.registry.records import Dump, Release, Run
from mentionary.registry.runs import read_run, start_run, update_run
from mentionary.registry.store import Registry
from mentionary.stages import STAGES
from mentionary.stages.cluster import Cluster
from mentionary.stages.extend import extend
from mentionary.stages.ingest import ingest
from mentionary.stages.plan import Plan, make_plan
from mentionary.stages.publish import publish_build
from mentionary.stages.steps import Progress, Steps, run_stage
from mentionary.stages.train_mentions import train_mentions

# Each stage's function, and the folder of the build that it fills.
_BODIES: dict[str, tuple[Callable[[Plan, Steps], None], str]] = {
    "ingest": (ingest, "corpus"),
    "extend": (extend, "annotations"),
    "train-mentions": (train_mentions, "models"),
}


def plan_run(registry: Registry, paths: Sequence[Path], rebase: bool) -> Run:
    current = registry.current()
    plan = make_plan(registry.settings, paths, build_of(registry, current) if current else None, rebase)
    files = dict(zip(map(str, plan.files), plan.checksums, strict=True))
    return start_run(registry, Dump(digest(plan.checksums), plan.build.site.name, files), plan.to_json())


def run_one(registry: Registry, number: int, stage: str, cluster: Cluster, progress: Progress) -> Run:
    run = read_run(registry, number)
    _expect_done(run, STAGES[: STAGES.index(stage)])
    plan, (body, folder) = Plan.from_json(registry.settings.home, run.plan), _BODIES[stage]
    update_run(registry, run, "running")
    with _recording_failure(registry, run):
        run.report[stage] = run_stage(getattr(plan.build, folder), lambda steps: body(plan, steps), cluster, progress)
    update_run(registry, run, "stopped")
    return run


def publish_run(registry: Registry, number: int) -> Release:
    run = read_run(registry, number)
    if run.release is not None:  # a retried task
        return registry.release(run.release)
    _expect_done(run, STAGES)
    with _recording_failure(registry, run):
        release = publish_build(registry, Plan.from_json(registry.settings.home, run.plan), run.report)
    update_run(registry, run, "published", release=release.id)
    return release


def _expect_done(run: Run, stages: Sequence[str]) -> None:
    if missing := [stage for stage in stages if stage not in run.report]:
        raise MentionaryError(f"Run {run.id} has not finished the stage {missing[0]}. Run that first.")


@contextmanager
def _recording_failure(registry: Registry, run: Run) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        with suppress(MentionaryError):  # the registry may be what failed
            update_run(registry, run, "failed" if isinstance(error, Exception) else "stopped", repr(error))
        raise
