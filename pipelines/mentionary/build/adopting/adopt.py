"""An export is published as a home's next build. The user's corrections go along, and its maker's come with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.artefacts.builds import Build
from mentionary.build.adopting.base_files import adopted_build, store_base, with_its_entities
from mentionary.build.gate import Contender, Verdict, judge
from mentionary.errors import MentionaryError
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.changed.adopted import Adopted
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.exports import export_folder, is_export, open_export
from mentionary.linking.opening import build_of, open_snapshot
from mentionary.linking.sharing.manifests import MANIFEST_NAME, read_manifest
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Rule
from mentionary.registry.publishing import Draft, Superseded, publish, register_base
from mentionary.registry.queries import Registry
from mentionary.registry.rows import BaseRecord, Dump, Release
from mentionary.registry.rule_sets import active_rules, next_rule_id
from mentionary.registry.runs import record_dump
from mentionary.settings import load_settings
from mentionary.storage.files import copy_file
from mentionary.storage.json_files import write_json
from mentionary.storage.layout import input_path, override_path
from mentionary.updates.carrying import Corrections, carry_over
from mentionary.updates.catalogues.inheriting import digests_of, inherited_catalogues
from mentionary.updates.catching_up.replaying import carry_pages
from mentionary.updates.preview import Versions
from mentionary.updates.rule_compiler import compile_rules
from mentionary.updates.rules import with_inherited

_RULE_SOURCE = "an adopted export"


@dataclass(frozen=True)
class AdoptOutcome:
    """What adopting an export did, or in a dry run would do."""

    release: Release | None  # None if nothing changed, or in a dry run
    is_change: bool
    notes: list[str]
    versions: Versions


def adopt(registry: Registry, source: str, dry_run: bool = False) -> AdoptOutcome:
    """Makes the export in a folder, or at an address, the home's base. It is an error if the gate refuses it."""
    if not is_export(settings := load_settings(home=source)):
        raise MentionaryError(f"{source} is no export: it has no {MANIFEST_NAME}. `mentionary export` makes one.")
    folder = export_folder(settings)
    (number, export), manifest = open_export(folder, True), read_manifest(folder / MANIFEST_NAME)
    name = settings.export_url or Path(source).resolve().name
    with registry.no_cleanup():
        _expect_same_wiki(registry, registry.current(), export.build)
        build = _stored(registry, export, manifest, name)
        with registry.no_catch_up():
            while True:
                with suppress(Superseded):
                    return _publish(registry, export, build, manifest, f"release {number} of {name}", dry_run)


def _expect_same_wiki(registry: Registry, current: Release | None, offered: Build) -> None:
    if current and not (held := build_of(registry, current)).is_blank and held.site.name != offered.site.name:
        raise MentionaryError(
            f"The export is of {'a catalogue alone' if offered.is_blank else offered.site.name}, but {held.home} holds "
            f"{held.site.name}. One home holds one wiki: set MENTIONARY_HOME to another folder."
        )


def _stored(registry: Registry, export: Snapshot, manifest: dict[str, Any], name: str) -> Build:
    home, kb = registry.settings.home, export.kb
    overrides = [
        [mention, with_its_entities(kb, override).save(home), list(reference.spotting)]
        for mention, reference in kb.overrides.references.items()
        if (override := kb.overrides.get(mention))
    ]
    catalogue = kb.catalogue.fingerprint if kb.catalogue else None
    if catalogue:
        copy_file(override_path(kb.build.home, catalogue), override_path(home, catalogue))
    record = Adopted(overrides, manifest.get("rules", []), digests_of(kb.catalogue))._asdict()
    write_json(input_path(home, record_name := digest(record, catalogue, export.adapted), "json"), record)
    build = adopted_build(export.build, home, manifest.get("position"), record_name)
    current = registry.current()
    if not (current and current.base == build.base_id):
        report = store_base(export, build, manifest.get("position"))
        record_dump(registry, Dump(build.id, build.site.name, {name: digest(manifest)}))
        description = replace(build, caught_up=None).to_json()
        register_base(registry, BaseRecord(build.base_id, build.id, description, report, export.threshold), [])
    return build


def _publish(
    registry: Registry, export: Snapshot, build: Build, manifest: dict[str, Any], note: str, dry_run: bool
) -> AdoptOutcome:
    current = registry.current()
    _expect_same_wiki(registry, current, build)
    before = partial(open_snapshot, registry, current) if current else partial(Snapshot, build, {})
    if current and current.base == build.base_id:
        return AdoptOutcome(None, False, [], Versions(before, before))
    earlier, offered = Adopted.of(build_of(registry, current)) if current else Adopted(), Adopted.of(build)
    pages = carry_pages(registry, current, build, manifest.get("position"))
    own, given = (
        Catalogue(build.home, each) if each else None
        for each in (current.catalogue if current else None, export.to_json()["catalogue"])
    )
    catalogue, on_catalogues = inherited_catalogues(pages.build, own, earlier.catalogues, given)
    carried = Corrections([], None, catalogue, [])
    if current:
        carried = carry_over(registry, replace(current, catalogue=catalogue), pages.build)
    kb, first_new = KnowledgeBase(pages.build, catalogue=carried.catalogue), next_rule_id(registry)
    rules = with_inherited(kb, active_rules(registry, current), _rules(earlier), _rules(offered), first_new)
    carried = carried._replace(rules=compile_rules(kb, rules))

    notes = [*pages.notes, *carried.notes, *on_catalogues]
    if export.kb.rules and not offered.rules:
        notes.append("The export's rules are left out: it is from an earlier Mentionary, which did not list them.")
    verdict, adapted = (
        _verdict(registry, current, pages.build, carried),
        (current and current.adapted) or export.adapted,
    )
    verdict.notes += notes
    release = None
    if not dry_run:
        models = registry.base(build.base_id).report["train-mentions"]["counts"]["models reused"]
        draft = Draft(
            "build", current, build.base_id, carried.changes, 0, models, note, asdict(verdict), adapted=adapted
        )
        draft = replace(draft, rules=carried.rules, first_new_rule=first_new, catalogue=carried.catalogue)
        release = publish(registry, pages.into(replace(draft, status="refused") if verdict.reasons else draft))
    if verdict.reasons:
        cure = f" `mentionary promote {release.id}` publishes it all the same." if release else ""
        raise MentionaryError(f"The gate refused the export: {'; '.join(verdict.reasons)}.{cure}")
    return AdoptOutcome(release, True, notes, Versions(before, partial(carried.on, pages.build, adapted)))


def _verdict(registry: Registry, current: Release | None, build: Build, carried: Corrections) -> Verdict:
    """Both are measured without the rules, as a build is."""
    if not current or build_of(registry, current).is_blank:
        return Verdict(None)
    candidate = Contender(carried._replace(rules=None).on(build), registry.base(build.base_id).report)
    incumbent = Contender(open_snapshot(registry, replace(current, rules=None)), registry.base(current.base).report)
    examples = [each for change in carried.changes for each in change.examples if not each.is_unmarked]
    return judge(registry.settings, candidate, incumbent, current.id, examples)


def _rules(adopted: Adopted) -> Sequence[Rule]:
    return [Rule(**each, source=_RULE_SOURCE) for each in adopted.rules]
