"""A run is planned once. Its stages then run in one process or one each, with every outcome in the registry."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from mentionary.build import LOCAL_STAGES, NEEDS
from mentionary.build.executor.cluster import Cluster
from mentionary.build.executor.stage_steps import Progress, StageSteps, run_stage
from mentionary.build.plan import Plan, Request, make_plan
from mentionary.build.publish import dump_of, gate_build, publish_build
from mentionary.build.repair import repaired
from mentionary.build.stages.embed import embed
from mentionary.build.stages.extend import extend
from mentionary.build.stages.ingest import ingest
from mentionary.build.stages.link_graph import link_graph
from mentionary.build.stages.train_global import train_global
from mentionary.build.stages.train_mentions import train_mentions
from mentionary.build.stages.weak_labels import weak_labels
from mentionary.errors import MentionaryError
from mentionary.evaluation.gold_formats import read_gold
from mentionary.io.documents import naming
from mentionary.linking.inventory import basis_files
from mentionary.linking.opening import build_of
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Release, Run
from mentionary.registry.runs import read_run, start_run, update_run

GATE, _PUBLISH = "gate", "publish"
_BODIES: dict[str, Callable[[Plan, StageSteps], None]] = {
    "ingest": ingest,
    "extend": extend,
    "train-mentions": train_mentions,
    "link-graph": link_graph,
    "embed": embed,
    "weak-labels": weak_labels,
    "train-global": train_global,
}


def plan_run(registry: Registry, request: Request, log: Callable[[str], None]) -> Run:
    """Checks the request, and records its plan as a new run. No stage starts yet."""
    for path in registry.settings.gate_gold:  # a bad one should not take a whole build to find
        with naming("MENTIONARY_GATE_GOLD"):
            read_gold(path, "en")
    with registry.no_cleanup():
        current = registry.current()
        previous = build_of(registry, current) if current else None
        plan = make_plan(registry.settings, request, None if previous and previous.is_blank else previous, log)
        plan = repaired(registry, plan, log)
        earlier = registry.base(current.base).report if current and not plan.files else {}
        report = {stage: earlier[stage] for stage in LOCAL_STAGES if stage in earlier}
        return start_run(registry, dump_of(registry, plan), plan.to_json(), report)


def plan_of(registry: Registry, run: Run) -> Plan:
    """Returns the plan that a run follows."""
    return Plan.from_json(registry.settings.home, run.plan)


def run_one(registry: Registry, number: int, stage: str, cluster: Cluster, progress: Progress) -> Run:
    """Runs one stage of a run, and returns the run with that stage's report."""
    run = read_run(registry, number)
    plan = plan_of(registry, run)
    folder = plan.build.stage_folders[stage]
    of_basis = [path for path, maker in basis_files(plan.build).items() if maker == stage]
    _expect_done(run, NEEDS[stage])
    update_run(registry, run, stage, "running")
    # A second build of the same inputs waits, and finds the work done.
    with _recording_failure(registry, run, stage), registry.locked(folder):
        run.report[stage] = run_stage(folder, of_basis, partial(_BODIES[stage], plan), cluster, progress)
    update_run(registry, run, stage, "stopped")
    return run


def gate_run(registry: Registry, number: int) -> Run:
    """Puts a finished run to the gate, and returns it with the verdict in its report."""
    run = read_run(registry, number)
    if run.status != "published":
        _expect_done(run, plan_of(registry, run).stages)
        with _recording_failure(registry, run, GATE):
            run.report[GATE] = gate_build(registry, plan_of(registry, run), stage_reports(run))
        update_run(registry, run, GATE, "stopped")
    return run


def publish_run(registry: Registry, number: int) -> Release:
    """Publishes a finished run, once it has been through the gate, and returns its release."""
    run = read_run(registry, number)
    if run.release is not None:  # a retried task
        return registry.release(run.release)
    if GATE not in run.report:
        run = gate_run(registry, number)
    with _recording_failure(registry, run, _PUBLISH):
        release = publish_build(registry, plan_of(registry, run), stage_reports(run), run.report[GATE])
    update_run(registry, run, _PUBLISH, "refused" if release.status == "refused" else "published", release=release.id)
    return release


def stage_reports(run: Run) -> dict[str, Any]:
    """Returns the report of each stage that a run has finished."""
    return {stage: run.report[stage] for stage in NEEDS if stage in run.report}


def _expect_done(run: Run, stages: Sequence[str]) -> None:
    if missing := [stage for stage in stages if stage not in run.report]:
        raise MentionaryError(f"Run {run.id} has not finished the stage {missing[0]}. Run that first.")


@contextmanager
def _recording_failure(registry: Registry, run: Run, task: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        with suppress(MentionaryError):  # the registry may be what failed
            update_run(registry, run, task, "failed" if isinstance(error, Exception) else "stopped", repr(error))
        raise
