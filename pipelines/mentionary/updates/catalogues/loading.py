"""A catalogue, or its removal, is published as one release, and carried over to a new base."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, digest
from mentionary.artefacts.builds import REVISION, Build
from mentionary.deciding.calibration import calibration_of
from mentionary.entity_types.type_model import name_typer
from mentionary.errors import MentionaryError
from mentionary.io.catalogue_files import Entry
from mentionary.kb.catalogue.catalogue_compiler import Encoding, compile_catalogue
from mentionary.kb.catalogue.catalogue_layer import Catalogue, save_catalogue
from mentionary.kb.catalogue.usage import Learnt
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.encoder import Encoder
from mentionary.linking.opening import build_of, open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.publishing import Draft, Superseded, publish, register_base
from mentionary.registry.queries import Registry
from mentionary.registry.rows import BaseRecord, Dump, Release
from mentionary.registry.rule_sets import active_rules
from mentionary.registry.runs import record_dump
from mentionary.settings import Recipe, Settings
from mentionary.sources.wikipedia.site import Site
from mentionary.tables import string_column
from mentionary.text.analyzer import fingerprinted
from mentionary.text.languages.naming import naming_of
from mentionary.text.languages.normaliser import Normaliser
from mentionary.updates.catalogues.learning.lessons import NothingToLearn, RunParts, expect_no_loss, learn
from mentionary.updates.catalogues.references import disowned_references, notes_on_references
from mentionary.updates.catalogues.wiki_matching import look_alikes, pages_of, place_entries
from mentionary.updates.examples import printable
from mentionary.updates.preview import Versions
from mentionary.updates.retrain import Replay, replays_of, with_changes
from mentionary.updates.rule_compiler import compile_rules
from mentionary.updates.teaching import teach

NO_ENCODER = "none"
_NO_WIKI = "catalogue"
_ROWS_NAMED = 500
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple").fullmatch


class CatalogueRequest(NamedTuple):
    """A catalogue to load. What is left out is as in the current release."""

    entries: Sequence[Entry]
    source: str
    language: str | None = None
    encoder: str | None = None  # NO_ENCODER goes on without one
    progress: Callable[[int, int], None] = lambda *_: None  # of the encoding
    corpus: Callable[[Path], str] | None = None  # stores some texts to learn from in a home, and gives their name
    run_parts: RunParts = starmap


class RowChanges(NamedTuple):
    """The rows in which two catalogues differ."""

    added: list[Entry]
    removed: list[Entry]
    changed: list[Entry]

    def __str__(self) -> str:
        return ", ".join(f"{len(rows):,} {name}" for name, rows in self._asdict().items())


@dataclass(frozen=True)
class CatalogueChanged:
    """What a load or a removal did, or in a dry run would do."""

    release: Release | None  # None if nothing changed, or in a dry run
    is_change: bool
    rows: RowChanges
    notes: list[str]
    versions: Versions


def change_catalogue(registry: Registry, request: CatalogueRequest | None, dry_run: bool = False) -> CatalogueChanged:
    """Replaces the catalogue, or with no request removes it."""
    encoder = Encoder.fetch(request.encoder) if request and request.encoder not in (None, NO_ENCODER) else None
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            return _change_catalogue(registry, request, encoder, dry_run)


def carried_over(build: Build, current: Release | None) -> tuple[str | None, list[str]]:
    """Stores a release's catalogue as a new base sees it. Returns its fingerprint, and notes on the rows' titles."""
    if not (current and current.catalogue):
        return None, []
    old = Catalogue(build.home, current.catalogue)
    wikis_corpus = build.inputs.corpus if build.inputs else None
    request = CatalogueRequest(list(old.entries()), "")
    if wikis_corpus and wikis_corpus != old.wikis_corpus:  # this build was given it, so the catalogue is too
        request = request._replace(corpus=lambda _: wikis_corpus)
    return _compiled(build, request, old.encoder, old, old.disowned, None)


def as_it_is(registry: Registry) -> CatalogueRequest:
    """Returns the request that loads the current release's rows again, for a corpus to be added to."""
    if not (fingerprint := registry.release().catalogue):
        raise MentionaryError("There is no catalogue yet that could learn from a corpus. Load one first.")
    return CatalogueRequest(list(Catalogue(registry.settings.home, fingerprint).entries()), "a corpus")


def compare_rows(old: Catalogue | None, entries: Sequence[Entry]) -> RowChanges:
    """Returns how some entries differ from a catalogue's."""
    before = {entry.id: entry for entry in old.entries()} if old else {}
    ids = {entry.id for entry in entries} if old else ()
    return RowChanges(
        [entry for entry in entries if entry.id not in before],
        [entry for entry in before.values() if entry.id not in ids],
        [entry for entry in entries if before.get(entry.id, entry) != entry],
    )


def _change_catalogue(
    registry: Registry, request: CatalogueRequest | None, encoder: Encoder | None, dry_run: bool
) -> CatalogueChanged:
    current = registry.current() if request else registry.release()
    build = _base_for(registry, current, request.language if request else None)
    old = Catalogue(build.home, current.catalogue) if current and current.catalogue else None
    if request and old and request.encoder is None:
        encoder = old.encoder
    disowned = disowned_references(registry.rows_referred_to(), old, request.entries if request else ())
    fingerprint, notes = _compiled(build, request, encoder, old, disowned, registry.settings) if request else (None, [])
    kb, rows = KnowledgeBase(build, catalogue=fingerprint), compare_rows(old, request.entries if request else ())
    if kb.catalogue:
        notes += _look_alike_notes(kb, kb.catalogue)

    is_new_base = not current or current.base != build.base_id
    overrides = registry.overrides(current) if current and not is_new_base else {}
    # What examples teach depends on the entities that they name, and on those that share their phrases.
    replays = replays_of(registry, current, kb)[0]
    changes = [
        teach(kb, *each)
        for each in replays
        if is_new_base or any(_bears_on(catalogue, each) for catalogue in (old, kb.catalogue) if catalogue)
    ]
    changes = [change for change in changes if not change.leaves_as_is(overrides.get(change.mention))]
    rules = compile_rules(kb, active_rules(registry, current))
    examples = (each.example for replay in replays for each in replay.placed)
    notes += _the_first(list(notes_on_references(rules.rules if rules else (), examples, old, kb.catalogue)))
    is_change, release = is_new_base or fingerprint != (old and old.fingerprint), None
    if is_change and not dry_run:
        models, note = current.models_trained + current.models_reused if current else 0, _note(request, rows, encoder)
        draft = Draft("catalogue", current, build.base_id, changes, 0, models, note, rules=rules, catalogue=fingerprint)
        release = publish(registry, draft)
    after = partial(
        Snapshot,
        build,
        with_changes(overrides, changes),
        current.adapted if current else None,
        rules and rules.fingerprint,
    )
    before = partial(open_snapshot, registry, current) if current else partial(Snapshot, build, {})
    return CatalogueChanged(release, is_change, rows, notes, Versions(before, partial(after, fingerprint)))


def _base_for(registry: Registry, current: Release | None, language: str | None) -> Build:
    language = language and language.strip().lower()
    if language and not _LANGUAGE_CODE(language):
        raise MentionaryError(f"{language!r:.40} is no code of a language. Give one as Wikipedia does, such as fr.")
    if not current:
        return _without_a_wiki(registry, language or "en")
    build = build_of(registry, current)
    if language in (None, build.site.language):
        is_stale = build.is_blank and build.revision != REVISION
        return _without_a_wiki(registry, build.site.language) if is_stale else build
    if not build.is_blank:
        raise MentionaryError(f"The home holds {build.site.name}, in {build.site.language}. Leave out --language.")
    return _without_a_wiki(registry, language)


def _without_a_wiki(registry: Registry, language: str) -> Build:
    """Registers the base of a catalogue alone, which is a language and has no file."""
    normaliser = fingerprinted(replace(Normaliser.for_language(language), endings=naming_of(language).endings))
    site = Site(_NO_WIKI, language, "")
    name = digest(REVISION, asdict(site), site.facts.function_words, asdict(normaliser))
    build = Build(registry.settings.home, site, normaliser, Recipe(), 1, name, name, name, is_blank=True)
    record_dump(registry, Dump(name, _NO_WIKI, {}))
    report = {"train-mentions": {"counts": {"models trained": 0, "models reused": 0}}}
    threshold = calibration_of("local").read(build).threshold
    register_base(registry, BaseRecord(build.base_id, name, build.to_json(), report, threshold), [])
    return build


def _compiled(
    build: Build,
    request: CatalogueRequest,
    encoder: Encoder | None,
    old: Catalogue | None,
    disowned: Array,
    gate: Settings | None,
) -> tuple[str, list[str]]:
    """A corpus that teaches nothing leaves the catalogue with the one that it had, or with none."""
    kb = KnowledgeBase(build)
    placement, notes = place_entries(kb, request.entries, pages_of(old) if old else {})
    wikis_corpus, notes = build.inputs and build.inputs.corpus, _the_first(notes)

    def stored(learnt: Learnt, corpus: str | None, earlier: Catalogue | None) -> Catalogue:
        encoding = Encoding(encoder, earlier, request.progress) if encoder else None
        arrays = compile_catalogue(kb, request.entries, placement, encoding, name_typer(kb.base), learnt)
        arrays |= {"disowned": disowned} | string_column("corpora", [corpus or "", wikis_corpus or ""])
        return Catalogue(build.home, save_catalogue(build.home, arrays))

    plain = None
    corpora = request.corpus(build.home) if request.corpus else None, old.corpus if old else None
    for corpus in filter(None, dict.fromkeys(corpora)):
        if old and old.corpus == corpus and _has_learnt_these_rows(old, build, request.entries):
            return stored(old.learnt, corpus, old).fingerprint, notes
        plain = plain or stored(Learnt(), None, old)
        try:
            lesson = learn(build, plain, corpus, request.run_parts)
            taught = stored(lesson.learnt, corpus, plain)
            if gate:
                expect_no_loss(gate, build, plain, taught)
        except NothingToLearn as cause:
            notes.append(f"Nothing was learnt from the corpus: {cause}.")
        else:
            return taught.fingerprint, [*notes, *lesson.notes]
    return (plain or stored(Learnt(), None, old)).fingerprint, notes


def _has_learnt_these_rows(old: Catalogue, build: Build, entries: Sequence[Entry]) -> bool:
    return old.learnt.normaliser == build.normaliser.fingerprint and not any(compare_rows(old, entries))


def _the_first(notes: list[str]) -> list[str]:
    more = len(notes) - _ROWS_NAMED
    return notes[:_ROWS_NAMED] + ([f"And {more:,} more like these."] if more > 0 else [])


def _bears_on(catalogue: Catalogue, replay: Replay) -> bool:
    named = np.array([each.entity for each in replay.placed], np.int64)
    is_named = (
        any(each.example.catalogue_id for each in replay.placed) or (catalogue.entities.rows_of(named) >= 0).any()
    )
    return bool(is_named or catalogue.knows(np.array([replay.mention]))[0])


def _look_alike_notes(kb: KnowledgeBase, catalogue: Catalogue) -> Iterator[str]:
    count, pairs = look_alikes(kb, catalogue)
    if count:
        yield f"Rows whose name the wiki has: {count:,}. Where it is the same entity, put its title under `wikipedia`:"
    for entry, entity in islice(pairs, _ROWS_NAMED):
        about = f"  ({entity.description:.80})" if entity.description else ""
        yield f"  {entry.id}: {entry.name} looks like {entity.title}{about}"


def _note(request: CatalogueRequest | None, rows: RowChanges, encoder: Encoder | None) -> str:
    encoded = f"; encoder {encoder.name}" if encoder else ""
    return printable(f"{request.source}: {rows}{encoded}") if request else "removed"
