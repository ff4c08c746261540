"""A catalogue, or its removal, is published as one release, and carried over to a new base."""

import re
from collections.abc import Callable, Iterator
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
from mentionary.io.lists.list_sources import ListSource, read_listing
from mentionary.io.lists.listings import Listing, Origin, catalogue_name
from mentionary.io.tabular.columns import Log
from mentionary.kb.catalogue.catalogue_compiler import Encoding, compile_catalogue
from mentionary.kb.catalogue.catalogue_layer import Catalogue, save_catalogue
from mentionary.kb.catalogue.given_rows import GivenRows, RowChanges, compare_rows
from mentionary.kb.catalogue.usage import Learnt
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.encoder import Encoder
from mentionary.linking.opening import build_of, open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.records import qualified_id
from mentionary.registry.publishing import Draft, Superseded, publish, register_base
from mentionary.registry.queries import Registry
from mentionary.registry.rows import BaseRecord, Dump, Release
from mentionary.registry.rule_sets import active_rules
from mentionary.registry.runs import record_dump
from mentionary.settings import Recipe, Settings
from mentionary.sources.wikipedia.site import Site
from mentionary.storage.layout import input_path
from mentionary.storage.object_store import exists
from mentionary.tables import string_column
from mentionary.text.analyzer import fingerprinted
from mentionary.text.languages.naming import naming_of
from mentionary.text.languages.normaliser import Normaliser
from mentionary.updates.catalogues.joining import extended, with_listing, without
from mentionary.updates.catalogues.learning.lessons import NothingToLearn, RunParts, expect_no_loss, learn
from mentionary.updates.catalogues.references import disowned_references, notes_on_references
from mentionary.updates.catalogues.wiki_matching import look_alikes, pages_of, place_rows
from mentionary.updates.examples import printable
from mentionary.updates.preview import Versions
from mentionary.updates.retrain import Replay, replays_of, with_changes
from mentionary.updates.rule_compiler import compile_rules
from mentionary.updates.teaching import teach

NO_ENCODER = "none"
_NO_WIKI = "catalogue"
_LANGUAGE = "en"
_ROWS_NAMED = 500
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple").fullmatch


class CatalogueRequest(NamedTuple):
    """A catalogue to load or to remove, or just a corpus. What is left out is as in the current release."""

    listing: Listing | None = None
    removed: str | None = None  # its name
    language: str | None = None
    encoder: str | None = None  # NO_ENCODER goes on without one
    progress: Callable[[int, int], None] = lambda *_: None  # of the encoding
    corpus: Callable[[Path], str] | None = None  # stores some texts to learn from in a home, and gives their name
    run_parts: RunParts = starmap
    keeps_rows: bool = False  # then the listing's rows are added to those of its catalogue


@dataclass(frozen=True)
class CatalogueChanged:
    """What a load or a removal did, or in a dry run would do."""

    release: Release | None  # None if nothing changed, or in a dry run
    is_change: bool
    rows: RowChanges
    notes: list[str]
    versions: Versions


def read_source(registry: Registry, source: ListSource, name: str, language: str | None, log: Log) -> Listing:
    """Reads a source for the catalogue of a name, as that was read last time, and in the home's language."""
    current, name = registry.current(), catalogue_name(name)
    old = current_catalogues(registry)
    language = _language_code(language) or (build_of(registry, current).site.language if current else _LANGUAGE)
    return read_listing(source, (old and old.given.origin_of(name)) or Origin(name), language, log)


def current_catalogues(registry: Registry) -> Catalogue | None:
    """Returns the catalogues of the current release, if there is one and it has any."""
    current = registry.current()
    return Catalogue(registry.settings.home, current.catalogue) if current and current.catalogue else None


def change_catalogue(registry: Registry, request: CatalogueRequest, dry_run: bool = False) -> CatalogueChanged:
    """Adds, replaces or removes one catalogue, and leaves the others."""
    encoder = Encoder.fetch(request.encoder) if request.encoder not in (None, NO_ENCODER) else None
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            return _change_catalogue(registry, request, encoder, dry_run)


def carried_over(build: Build, current: Release | None) -> tuple[str | None, list[str]]:
    """Stores a release's catalogues as a new base sees them. Returns their fingerprint, and notes on titles."""
    if not (current and current.catalogue):
        return None, []
    old = Catalogue(build.home, current.catalogue)
    wikis_corpus, request = build.inputs.corpus if build.inputs else None, CatalogueRequest()
    if wikis_corpus and wikis_corpus != old.wikis_corpus:  # this build was given it, so the catalogue is too
        request = request._replace(corpus=lambda _: wikis_corpus)
    return _compiled(build, old.given, request, old.encoder, old, old.disowned, None)


def compiled_like(build: Build, like: Catalogue, given: GivenRows) -> str:
    """Stores some rows with another catalogue's encoder and corpus, and returns their fingerprint."""
    return _compiled(build, given, CatalogueRequest(), like.encoder, like, like.disowned, None)[0]


def _rows_after(old: GivenRows | None, request: CatalogueRequest) -> tuple[GivenRows | None, list[str]]:
    if request.listing:
        return with_listing(old, extended(old, request.listing) if old and request.keeps_rows else request.listing)
    if request.removed is not None:
        return without(old, catalogue_name(request.removed)), []
    if not old:
        raise MentionaryError("There is no catalogue yet that could learn from a corpus. Load one first.")
    return old, []


def _change_catalogue(
    registry: Registry, request: CatalogueRequest, encoder: Encoder | None, dry_run: bool
) -> CatalogueChanged:
    current = registry.current() if request.listing else registry.release()
    old = Catalogue(registry.settings.home, current.catalogue) if current and current.catalogue else None
    build, fingerprint = _base_for(registry, current, request.language), None
    given, notes = _rows_after(old.given if old else None, request)
    if old and request.encoder is None:
        encoder = old.encoder
    if given:
        if (
            current
            and len(given.origins) > 1
            and (held := build_of(registry, current).site.language) != build.site.language
        ):
            raise MentionaryError(
                f"The home's other catalogues are in {held}, and a home has one language. Leave out --language."
            )
        disowned = disowned_references(registry.rows_referred_to(), old, given)
        fingerprint, on_rows = _compiled(build, given, request, encoder, old, disowned, registry.settings)
        notes += on_rows
    kb, rows = KnowledgeBase(build, catalogue=fingerprint), compare_rows(old.given if old else None, given)
    if kb.catalogue and request.listing:
        notes += _look_alike_notes(kb, kb.catalogue, request.listing.origin.name)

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
    language = _language_code(language)
    if not current:
        return _without_a_wiki(registry, language or _LANGUAGE)
    build = build_of(registry, current)
    if language in (None, build.site.language):
        is_stale = build.is_blank and build.revision != REVISION
        return _without_a_wiki(registry, build.site.language) if is_stale else build
    if not build.is_blank:
        raise MentionaryError(f"The home holds {build.site.name}, in {build.site.language}. Leave out --language.")
    return _without_a_wiki(registry, language)


def _language_code(given: str | None) -> str | None:
    if (code := given and given.strip().lower()) and not _LANGUAGE_CODE(code):
        raise MentionaryError(f"{code!r:.40} is no code of a language. Give one as Wikipedia does, such as fr.")
    return code or None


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
    given: GivenRows,
    request: CatalogueRequest,
    encoder: Encoder | None,
    old: Catalogue | None,
    disowned: Array,
    gate: Settings | None,
) -> tuple[str, list[str]]:
    """A corpus that teaches nothing leaves the catalogue with the one that it had, or with none."""
    kb = KnowledgeBase(build)
    loaded = request.listing.origin.name if request.listing else request.removed
    placement, notes = place_rows(kb, given, pages_of(old) if old else {}, loaded)
    wikis_corpus, notes = build.inputs and build.inputs.corpus, _the_first(notes)

    def stored(learnt: Learnt, corpus: str | None, earlier: Catalogue | None) -> Catalogue:
        encoding = Encoding(encoder, request.progress) if encoder else None
        arrays = compile_catalogue(kb, given, placement, encoding, name_typer(kb.base), learnt, earlier)
        arrays |= {"disowned": disowned} | string_column("corpora", [corpus or "", wikis_corpus or ""])
        return Catalogue(build.home, save_catalogue(build.home, arrays))

    plain = None
    corpora = request.corpus(build.home) if request.corpus else None, old.corpus if old else None
    for corpus in filter(None, dict.fromkeys(corpora)):
        is_makers = build.adopted and not exists(input_path(build.home, corpus, "parquet"))  # an export has no texts
        if old and old.corpus == corpus and (is_makers or _has_learnt_these_rows(old, build, given)):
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


def _has_learnt_these_rows(old: Catalogue, build: Build, given: GivenRows) -> bool:
    return old.learnt.normaliser == build.normaliser.fingerprint and not compare_rows(old.given, given)


def _the_first(notes: list[str]) -> list[str]:
    more = len(notes) - _ROWS_NAMED
    return notes[:_ROWS_NAMED] + ([f"And {more:,} more like these."] if more > 0 else [])


def _bears_on(catalogue: Catalogue, replay: Replay) -> bool:
    named = np.array([each.entity for each in replay.placed], np.int64)
    is_named = (
        any(each.example.catalogue_id for each in replay.placed) or (catalogue.entities.rows_of(named) >= 0).any()
    )
    return bool(is_named or catalogue.knows(np.array([replay.mention]))[0])


def _look_alike_notes(kb: KnowledgeBase, catalogue: Catalogue, name: str) -> Iterator[str]:
    count, found = look_alikes(kb, catalogue, name)
    if count:
        yield f"Rows whose name the wiki has: {count:,}. Where it is the same entity, put its title under `wikipedia`:"
    for id, listed_name, entity in islice(found, _ROWS_NAMED):
        about = f"  ({entity.description:.80})" if entity.description else ""
        yield f"  {id}: {listed_name} looks like {entity.title}{about}"


def _note(request: CatalogueRequest, rows: RowChanges, encoder: Encoder | None) -> str:
    if request.removed is not None:
        return qualified_id(catalogue_name(request.removed), " removed").strip()
    origin, encoded = request.listing and request.listing.origin, f"; encoder {encoder.name}" if encoder else ""
    source = qualified_id(origin.name, f" {origin.source}").strip() if origin else "a corpus"
    return printable(f"{source}: {rows}{encoded}")
