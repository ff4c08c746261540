"""A corpus is linked in parts, by a catalogue that has learnt nothing, and what they show is joined into one lesson."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, owners, pick
from mentionary.artefacts.builds import Build
from mentionary.core.options import Options, methods_of
from mentionary.errors import MentionaryError
from mentionary.evaluation.judge import Judge
from mentionary.io.documents import in_batches
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.catalogue.usage import Learnt, Usage
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.probabilities import sigmoid
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document
from mentionary.settings import Settings
from mentionary.spotting.listed.surroundings import Surroundings, word_facts
from mentionary.storage.integrity import faults_of
from mentionary.storage.layout import input_path
from mentionary.storage.object_store import where
from mentionary.storage.parquet import read_parquet
from mentionary.text.languages.frequencies import is_in_language
from mentionary.text.phrases import mention_key
from mentionary.updates.catalogues.learning.companions import Companions
from mentionary.updates.catalogues.learning.sightings import LINKED, Sightings
from mentionary.updates.catalogues.learning.usage_fitting import fit_usage, weak_labels

# Calls a function with each job's arguments, and yields the results in any order.
RunParts = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], Iterable[Any]]
MIN_TEXTS, MIN_WEAK_LABELS = 20, 30
_TEXTS_A_PART = 500
_SHOWN, _MIN_LOST_LINKS, _DISTRUST = 20, 2, 0.5


class Lesson(NamedTuple):
    """What a corpus teaches, with the lines of the report."""

    learnt: Learnt
    notes: list[str]


class NothingToLearn(Exception):
    """Says why a corpus is of no use."""


def learn(build: Build, catalogue: Catalogue, corpus: str, run_parts: RunParts) -> Lesson:
    """Returns what the home's copy of a corpus teaches a stored catalogue, whatever the number of workers."""
    if any(faults_of(path := input_path(build.home, corpus, "parquet"))):
        raise MentionaryError(f"{where(path)}, the copy of your --corpus, is missing or damaged. Give --corpus again.")
    texts = read_parquet(path)["text"].tolist()
    language = build.site.language
    usable = [text for text in texts if is_in_language(text, language)]
    if 2 * len(usable) < len(texts):
        raise NothingToLearn(f"most of its texts are not in the catalogue's language, {language}")
    if len(usable) < MIN_TEXTS:
        raise NothingToLearn(f"it is too small, with {len(usable):,} of the {MIN_TEXTS} different texts that it takes")
    firsts = range(0, len(usable), _TEXTS_A_PART)
    jobs = [(first, build, catalogue.fingerprint, usable[first : first + _TEXTS_A_PART]) for first in firsts]
    parts, companions = list[tuple[int, Sightings]](), Companions()
    for first, own, others in run_parts(_read_part, jobs):
        parts.append((first, own))
        companions += others
    sightings = Sightings.joined([own for _, own in sorted(parts, key=itemgetter(0))])
    if (labels := int(weak_labels(sightings).sum())) < MIN_WEAK_LABELS:
        raise NothingToLearn(
            f"it has too few of the catalogue's names, with {labels:,} of the {MIN_WEAK_LABELS} sure uses that it takes"
        )
    names, words = companions.short_names(), companions.typical_words()
    usage = fit_usage(sightings, _keys_of_new(build, catalogue, names))
    distrusted = _distrusted(catalogue, sightings, usage)
    notes = [
        f"Learnt from {labels:,} sure links in {len(usable):,} texts. Rows that gained typical words: {len(words):,}.",
        f"Short names that it learnt: {_short_names(catalogue, companions, names) or 'none'}.",
        f"Names that it learnt to distrust, with the links that they lose: {distrusted or 'none'}.",
    ]
    names_by_id, words_by_id = (
        {catalogue.qualified_id(row): own for row, own in each.items()} for each in (names, words)
    )
    return Lesson(Learnt(names_by_id, words_by_id, usage, build.normaliser.fingerprint), notes)


def expect_no_loss(settings: Settings, build: Build, plain: Catalogue, taught: Catalogue) -> None:
    """Puts a lesson to the gate, which measures it on the raw text of the user's gold sets."""
    for path in settings.gate_gold:
        before, after = (_f1(Snapshot(build, {}, catalogue=each.fingerprint), path) for each in (plain, taught))
        if before - after > settings.gate_margin:
            raise NothingToLearn(f"the gate refused it, since F1 on {path.name} fell from {before:.3f} to {after:.3f}")


def _f1(snapshot: Snapshot, gold: Path) -> float:
    options = Options(methods_of(snapshot.build)[-1], threshold=snapshot.threshold)
    return Judge(snapshot.kb).score_release(gold, snapshot, options, True).report["end_to_end"]["exact"]["f1"]


def _read_part(first: int, build: Build, fingerprint: str, texts: Sequence[str]) -> tuple[int, Sightings, Companions]:
    snapshot, facts = Snapshot(build, {}, catalogue=fingerprint), word_facts(build.site.language)
    catalogue, parts, companions = snapshot.kb.catalogue, [], Companions()
    assert catalogue
    shared_names, has_rivals = _shared_names(snapshot.kb, catalogue)
    for documents in in_batches(Document(None, text) for text in texts):
        batch = snapshot.run(documents, Options("local"))
        around = Surroundings(batch.tokens.analysis, facts)
        rows = catalogue.entities.rows_of(pick(batch.known.entities.keys, batch.mentions.best.answers))
        parts.append(Sightings.of(batch, catalogue, np.where(rows >= 0, batch.mentions.scores, 0), around))
        is_shared = find_all(shared_names, batch.mentions.spans.phrases.mentions) >= 0
        companions.count(batch, catalogue, rows, around, pick(has_rivals, rows) & ~is_shared)
    return first, Sightings.joined(parts), companions


def _shared_names(kb: KnowledgeBase, catalogue: Catalogue) -> tuple[Array, Array]:
    """Returns the names that several rows have, or a row and the wiki, and marks the rows that have one."""
    names = catalogue.names
    rows, mentions = names.entities[names.by_mention], owners(names.mention_offsets)
    is_shared = (np.bincount(mentions, rows != rows[names.mention_offsets[mentions]]) > 0) | kb.wiki_knows(
        names.mentions
    )
    return names.mentions[is_shared], np.bincount(rows, is_shared[mentions], len(catalogue.is_new)) > 0


def _keys_of_new(build: Build, catalogue: Catalogue, names: dict[int, list[str]]) -> Array:
    keys = {(row, mention_key(build.analyzer.mention_text(short))) for row, own in names.items() for short in own}
    return np.array([key for row, key in keys if row not in catalogue.rows_named(np.array([key]))], np.int64)


def _short_names(catalogue: Catalogue, companions: Companions, names: dict[int, list[str]]) -> str:
    by_use = sorted((-companions.acronyms[short], short, row) for row, own in names.items() for short in own)
    more = [f"and {len(by_use) - _SHOWN:,} more"] if len(by_use) > _SHOWN else []
    return "; ".join([*(f"{short} for {catalogue.entities.title(row)}" for _, short, row in by_use[:_SHOWN]), *more])


def _distrusted(catalogue: Catalogue, sightings: Sightings, usage: Usage) -> str:
    uses = sightings.uses
    is_open = (uses["score"] >= LINKED) & np.isfinite(uses["logit"]) & ~uses["is_defined"]
    scores, logits, names, mentions = (uses[column][is_open] for column in ("score", "logit", "name", "mention"))
    is_lost = scores * sigmoid(logits + usage.names.of(names)) / sigmoid(logits) < LINKED
    is_lost &= usage.names.of(names) < -_DISTRUST
    keys, counts = np.unique(mentions[is_lost], return_counts=True)
    rows = [row for row in np.argsort(-counts, kind="stable").tolist() if counts[row] >= _MIN_LOST_LINKS]
    spelt = ((catalogue.spellings(keys.item(row)), counts[row]) for row in rows[:_SHOWN])
    return "; ".join(f"{own[-1].text} {count:,}" for own, count in spelt if own)
