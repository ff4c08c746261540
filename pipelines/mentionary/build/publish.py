"""Publishing teaches a finished build the active examples, puts it to the gate, and makes it current."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from typing import Any

from mentionary.arrays import digest
from mentionary.artefacts.builds import Build
from mentionary.build.gate import Contender, judge, judge_by_counts
from mentionary.build.plan import Plan
from mentionary.build.reteaching import forget_reteaching, replay_pages, reteach
from mentionary.build.stages.train_mentions import versions_path
from mentionary.core.options import Options, methods_of
from mentionary.errors import Damaged, MentionaryError
from mentionary.linking.opening import build_of, open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.linking.wiki_models import recorded_versions
from mentionary.records import Document
from mentionary.registry.publishing import Draft, Superseded, publish, register_base
from mentionary.registry.queries import Registry
from mentionary.registry.retention import forget_packed_overrides
from mentionary.registry.rows import DOCUMENT_MODEL_ALONE, BaseRecord, Dump, Example, ModelVersion, Release
from mentionary.storage.integrity import faults_of
from mentionary.storage.parquet import read_parquet
from mentionary.updates.carrying import carry_over
from mentionary.updates.examples import ExampleReader
from mentionary.updates.teaching import learn


def gate_build(registry: Registry, plan: Plan, report: dict[str, Any]) -> dict[str, Any]:
    """Returns the gate's verdict on the build as it would be published, with the active examples taught."""
    base, current = Snapshot(plan.build, {}), _current(registry, plan)
    _try_out(base)
    with registry.no_cleanup():
        build = replay_pages(registry, current, plan.build).build
        corrections = carry_over(registry, current, build, partial(reteach, registry.settings))
        candidate = Contender(corrections._replace(rules=None).on(build), report)
        examples = [example for change in corrections.changes for example in change.examples if not example.is_unmarked]
        if not current or build_of(registry, current).is_blank:
            return asdict(judge(registry.settings, candidate, None, None, examples))
        earlier = registry.base(current.base).report
        try:
            # Both are measured without the rules, which overrule the wiki's own links on purpose.
            incumbent = Contender(open_snapshot(registry, replace(current, rules=None)), earlier)
            verdict = judge(registry.settings, candidate, incumbent, current.id, examples)
        except Damaged as error:
            if any(any(faults_of(path)) for path in candidate.snapshot.files()):
                raise
            verdict = judge_by_counts(registry.settings, report, earlier, current.id, error)
        verdict.notes += corrections.notes
        return asdict(verdict)


def publish_build(registry: Registry, plan: Plan, report: dict[str, Any], verdict: dict[str, Any]) -> Release:
    """Records a build as a release, and returns that. One that the gate refused does not become current."""
    build, snapshot = plan.build, Snapshot(plan.build, {})
    counts, is_known = report["train-mentions"]["counts"], registry.is_released(build.base_id)
    has_same_models = is_known or (plan.previous and plan.previous.id == build.id)
    trained = 0 if has_same_models else counts["models trained"]
    reused = counts["models trained"] + counts["models reused"] - trained
    if not is_known:
        base = BaseRecord(build.base_id, dump_of(registry, plan).id, build.to_json(), report, snapshot.threshold)
        register_base(registry, base, _versions(build))
    with registry.no_cleanup(), registry.no_catch_up():
        while True:
            current = _current(registry, plan)
            if current and current.base != (verdict["against"] and registry.release(verdict["against"]).base):
                verdict = gate_build(registry, plan, report)
            pages = replay_pages(registry, current, build)
            changes, rules, catalogue, notes = carry_over(
                registry, current, pages.build, partial(reteach, registry.settings)
            )
            verdict = verdict | {"notes": list(dict.fromkeys([*verdict["notes"], *pages.notes, *notes]))}
            draft = Draft("build", current, build.base_id, changes, trained, reused, _note(plan), verdict)
            draft = pages.into(replace(draft, rules=rules, catalogue=catalogue))
            with suppress(Superseded):
                release = publish(registry, replace(draft, status="refused") if verdict["reasons"] else draft)
                forget_reteaching(build)
                # They may be damaged, and only what is current needs to open quickly.
                forget_packed_overrides(registry, [release, registry.release()])
                return release


def dump_of(registry: Registry, plan: Plan) -> Dump:
    """Returns the registry's record of the dump that a plan builds on."""
    files = dict(zip(map(str, plan.files), plan.checksums, strict=True))
    name = registry.base(plan.previous.base_id).dump if plan.previous and not files else digest(plan.checksums)
    return Dump(name, plan.build.site.name, files)


def _current(registry: Registry, plan: Plan) -> Release | None:
    if (current := registry.current()) and not (held := build_of(registry, current)).is_blank:
        if held.site.name != plan.build.site.name:
            raise MentionaryError(f"{held.home} has come to hold {held.site.name} meanwhile. One home holds one wiki.")
        if not plan.files and held.id != plan.build.id:
            raise MentionaryError(
                f"Release {current.id} has become current meanwhile, with other mention models. "
                "Start again, to train the document model on those."
            )
        if plan.previous and held.inputs and plan.build.inputs == plan.previous.inputs != held.inputs:
            raise MentionaryError(
                f"Release {current.id} has become current meanwhile, with another corpus or other word vectors, which "
                "this build would undo. Start again: the mention models are kept."
            )
    return current


def _note(plan: Plan) -> str:
    if not plan.files:
        return DOCUMENT_MODEL_ALONE
    return plan.files[0].name + (f" and {len(plan.files) - 1} more" if len(plan.files) > 1 else "")


def _versions(build: Build) -> Iterator[list[ModelVersion]]:
    return (recorded_versions(read_parquet(versions_path(build, bucket))) for bucket in range(build.buckets))


def _try_out(snapshot: Snapshot) -> None:
    """Links and teaches once. A release that cannot is not published."""
    phrases = read_parquet(versions_path(snapshot.build, 0), ["text"])["text"][:3].tolist() or ["nothing"]
    text = ". ".join(phrases)
    for method, spans in product(methods_of(snapshot.build), (None, ((0, len(text)),))):
        snapshot.link(Document(None, text, spans), Options(method, "names", 0, 1, True))
    trial = Example(text, 0, len(phrases[0]), "Trial", None, 0, "")
    for mention, placed in ExampleReader(snapshot.kb).place([trial]).items():
        learn(snapshot.kb, mention, placed)
