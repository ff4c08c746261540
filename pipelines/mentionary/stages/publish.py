"""Publish: record a finished build, teach it the active examples, and make it current."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import isnan
from typing import Any

from mentionary.arrays import digest
from mentionary.artefacts.build import Build
from mentionary.errors import MentionaryError
from mentionary.linking.linker import build_of
from mentionary.linking.pipeline import Options, link_document, methods_of
from mentionary.linking.records import Document
from mentionary.linking.snapshot import Snapshot
from mentionary.parquet import read_parquet
from mentionary.registry.publishing import Draft, Superseded, publish, register_base
from mentionary.registry.records import Base, Example, ModelVersion, Release
from mentionary.registry.store import Registry
from mentionary.stages.plan import Plan
from mentionary.stages.train_mentions import versions_path
from mentionary.updates.examples import ExampleReader
from mentionary.updates.retrain import replay
from mentionary.updates.teaching import learn

DEFAULT_THRESHOLD = 0.05


def publish_build(registry: Registry, plan: Plan, report: dict[str, Any]) -> Release:
    build, snapshot = plan.build, Snapshot(plan.build, {})
    _try_out(snapshot)
    counts, is_known = report["train-mentions"]["counts"], registry.is_released(build.base_id)
    has_same_models = is_known or (plan.previous and plan.previous.id == build.id)
    trained = 0 if has_same_models else counts["models trained"]
    reused = counts["models trained"] + counts["models reused"] - trained
    if not is_known:
        base = Base(build.base_id, build.to_json(), report, DEFAULT_THRESHOLD)
        register_base(registry, base, digest(plan.checksums), _versions(build))
    note = plan.files[0].name + (f" and {len(plan.files) - 1} more" if len(plan.files) > 1 else "")
    while True:
        current = registry.current()
        if current and (wiki := build_of(registry, current).site.name) != build.site.name:
            raise MentionaryError(f"{build.home} has come to hold {wiki} meanwhile. One home holds one wiki.")
        changes = replay(registry, current, snapshot)
        with suppress(Superseded):
            return publish(registry, Draft("build", current, build.base_id, changes, trained, reused, note))


def _versions(build: Build) -> Iterator[list[ModelVersion]]:
    for bucket in range(build.buckets):
        table = read_parquet(versions_path(build, bucket))
        names = "mention", "fingerprint", "text", "senses", "examples", "accuracy", "prior_accuracy"
        yield [
            ModelVersion(
                mention, f"{fingerprint:016x}", text, senses, uses, 0, *(None if isnan(m) else m for m in metrics)
            )
            for mention, fingerprint, text, senses, uses, *metrics in zip(
                *(table[name].tolist() for name in names), strict=True
            )
        ]


def _try_out(snapshot: Snapshot) -> None:
    """Link and teach once. A release that cannot is not published, and the first user finds the loops compiled."""
    phrases = read_parquet(versions_path(snapshot.build, 0), ["text"])["text"][:3].tolist() or ["nothing"]
    text = ". ".join(phrases)
    for method, spans in product(methods_of(snapshot.build), (None, ((0, len(text)),))):
        link_document(snapshot, Document(None, text, spans), Options(method, "all", 0, 1, True))
    trial = Example(text, 0, len(phrases[0]), "Trial", None, 0, "")
    for mention, placed in ExampleReader(snapshot).place([trial]).items():
        learn(snapshot, mention, placed)
