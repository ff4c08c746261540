"""A run: planned once, then its stages, in one process or one each, with every outcome in the registry."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from mentionary.arrays import digest
from mentionary.errors import MentionaryError
from mentionary.linking.linker import build_of
from mentionary.registry.records import Dump, Release, Run
from mentionary.registry.runs import read_run, start_run, update_run
from mentionary.registry.store import Registry
from mentionary.stages import NEEDS
from mentionary.stages.cluster import Cluster
from mentionary.stages.embed import embed
from mentionary.stages.extend import extend
from mentionary.stages.ingest import ingest
from mentionary.stages.link_graph import link_graph
from mentionary.stages.plan import Plan, Request, make_plan
from mentionary.stages.publish import publish_build
from mentionary.stages.steps import Progress, Steps, run_stage
from mentionary.stages.train_global import train_global
from mentionary.stages.train_mentions import train_mentions
from mentionary.stages.weak_labels import weak_labels

# Each stage's function, and the folder of the build that it fills.
_BODIES: dict[str, tuple[Callable[[Plan, Steps], None], str]] = {
    "ingest": (ingest, "corpus"),
    "extend": (extend, "annotations"),
    "train-mentions": (train_mentions, "models"),
    "link-graph": (link_graph, "graph"),
    "embed": (embed, "vectors"),
    "weak-labels": (weak_labels, "labels"),
    "train-global": (train_global, "global_model"),
}


def plan_run(registry: Registry, request: Request) -> Run:
    current = registry.current()
    plan = make_plan(registry.settings, request, build_of(registry, current) if current else None)
    files = dict(zip(map(str, plan.files), plan.checksums, strict=True))
    return start_run(registry, Dump(digest(plan.checksums), plan.build.site.name, files), plan.to_json())


def plan_of(registry: Registry, run: Run) -> Plan:
    return Plan.from_json(registry.settings.home, run.plan)


def run_one(registry: Registry, number: int, stage: str, cluster: Cluster, progress: Progress) -> Run:
    run = read_run(registry, number)
    plan, (body, folder) = plan_of(registry, run), _BODIES[stage]
    _expect_done(run, NEEDS[stage])
    update_run(registry, run, "running")
    with _recording_failure(registry, run):
        run.report[stage] = run_stage(getattr(plan.build, folder), lambda steps: body(plan, steps), cluster, progress)
    update_run(registry, run, "stopped")
    return run


def publish_run(registry: Registry, number: int) -> Release:
    run = read_run(registry, number)
    if run.release is not None:  # a retried task
        return registry.release(run.release)
    _expect_done(run, plan_of(registry, run).stages)
    with _recording_failure(registry, run):
        release = publish_build(registry, plan_of(registry, run), run.report)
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
