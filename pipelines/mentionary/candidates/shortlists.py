"""The candidates of each span, with the chances that its mention's own model gives them, and their features."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, find_all, owners, run_offsets
from mentionary.candidates.look_up_forms import Readings
from mentionary.kb.aliases import EXACT
from mentionary.linking.snapshot import Known, Snapshot
from mentionary.paper import learning_model
from mentionary.scoring import ranker_features as f
from mentionary.scoring.mention_models import linear_model
from mentionary.scoring.mention_models.training_data import MAX_MODELLED_SENSES
from mentionary.text.context_features import Cues, read_cues
from mentionary.text.contexts import SIDE_WORDS, Contexts
from mentionary.text.phrases import Phrases

# A long text is ranked in passages, so that time and memory grow only with its length.
_PASSAGE_WORDS = 4096
_MARGIN = 3 * SIDE_WORDS


class Passage(NamedTuple):
    """Some of a text's spans, with offsets that count from token `origin`."""

    rows: Array
    origin: int
    contexts: Contexts
    phrases: Phrases
    cues: Cues
    entries: Array  # rows of the known entries, or -1
    shortlist: f.Shortlist

    def by_mention(self, min_candidates: int = 0) -> Iterator[tuple[int, Array]]:
        uses = np.flatnonzero(np.diff(self.shortlist.offsets) >= min_candidates)
        order = uses[np.argsort(self.phrases.mentions[uses], kind="stable")]
        mentions = self.phrases.mentions[order]
        bounds = run_offsets(mentions).tolist()
        for number, mention in enumerate(mentions[bounds[:-1]].tolist()):
            yield mention, order[bounds[number] : bounds[number + 1]]


def passages(snapshot: Snapshot, known: Known, terms: Array, gaps: Array, readings: Readings) -> Iterator[Passage]:
    count = max(1, -(-len(terms) // _PASSAGE_WORDS))
    numbers = np.minimum(readings.spans.starts * count // max(1, len(terms)), count - 1)
    order = np.argsort(numbers, kind="stable")
    for rows in np.split(order, run_offsets(numbers[order])[1:-1]) if len(order) else ():
        spans, number = readings.spans.select(rows), int(numbers[rows[0]])
        first = max(0, number * len(terms) // count - _MARGIN)
        end = max((number + 1) * len(terms) // count, int(spans.ends.max())) + _MARGIN
        contexts = Contexts(terms[first:end], gaps[first:end], spans.starts - first, spans.ends - first)
        cues = read_cues(contexts, spans.phrases.forms, spans.phrases.caseless, snapshot.words.idf)
        entries = find_all(known.entries["key"], spans.phrases.mentions)
        bounds, entities, names = (known.entries[name] for name in ("senses_offsets", "senses", "senses.names"))
        offsets, senses, keys = _shortlist(bounds, entities, names, entries, readings.similar[rows])
        shortlist = f.Shortlist(offsets, senses, keys, find_all(known.entities["key"], keys))
        yield Passage(rows, first, contexts, spans.phrases, cues, entries, shortlist)


@compiled
def _shortlist(
    sense_offsets: Array, entities: Array, names: Array, entries: Array, similar: Array
) -> tuple[Array, Array, Array]:
    """The most used senses, any that has the mention as its title or redirect, and the similar titles."""
    capacity, count = 2 * MAX_MODELLED_SENSES * len(entries) + similar.size, 0
    offsets, senses, keys = (
        np.zeros(len(entries) + 1, np.int64),
        np.empty(capacity, np.int64),
        np.empty(capacity, np.int64),
    )
    for use, entry in enumerate(entries):
        if entry >= 0:
            for sense in range(sense_offsets[entry], sense_offsets[entry + 1]):
                if count - offsets[use] < MAX_MODELLED_SENSES * (2 if names[sense] & EXACT else 1):
                    senses[count], keys[count] = sense, entities[sense]
                    count += 1
        for key in similar[use]:
            if key and key not in keys[offsets[use] : count]:
                senses[count], keys[count] = -1, key
                count += 1
        offsets[use + 1] = count
    return offsets, senses[:count], keys[:count]


def model_chances(snapshot: Snapshot, known: Known, passage: Passage) -> Array:
    """For each candidate; -1 if no model covers it."""
    offsets, keys = passage.shortlist.offsets, passage.shortlist.keys
    chances = np.full(len(keys), -1.0)
    for mention, uses in passage.by_mention(min_candidates=2):
        if len(model := snapshot.model(mention)):
            if model[0] == linear_model.PAPER:
                scores = learning_model.score(model, passage.contexts.select(uses))
            else:
                scores = linear_model.score(model, passage.cues, passage.cues.values, uses)
            _place(scores, linear_model.senses_of(model), uses, offsets, keys, chances)
    return chances


@compiled
def _place(scores: Array, senses: Array, uses: Array, offsets: Array, keys: Array, chances: Array) -> None:
    for number, use in enumerate(uses):
        top, total = scores[number].max(), 0.0
        for sense in range(len(senses)):
            total += np.exp(scores[number, sense] - top)
        for row in range(offsets[use], offsets[use + 1]):
            for sense in range(len(senses)):
                if senses[sense] == keys[row]:
                    chances[row] = np.exp(scores[number, sense] - top) / total


def features_of(snapshot: Snapshot, known: Known, passage: Passage, readings: Readings) -> Array:
    entries, entities, shortlist = known.entries, known.entities, passage.shortlist
    senses = f.Senses(*(entries[name] for name in _SENSE_COLUMNS))
    described = f.Entities(*(entities[name] for name in _ENTITY_COLUMNS))
    x = np.zeros((len(shortlist.senses), f.FEATURES), np.float32)
    x[:, f.MODEL] = model_chances(snapshot, known, passage)
    x[:, f.CUT_LEFT : f.CUT_IDF + 1] = readings.cuts[passage.rows[owners(shortlist.offsets)]]
    f.add_similarity(x, shortlist, readings.similar[passage.rows], readings.shares[passage.rows])
    f.add_counts(x, shortlist, senses, passage.entries, passage.phrases)
    f.add_contexts(x, shortlist, described, passage.contexts, passage.phrases, passage.cues, snapshot.words.idf)
    return x


_SENSE_COLUMNS = (
    "senses_offsets", "senses.links", "senses.votes", "senses.names", "forms_offsets", "forms", "forms.sense",
    "forms.votes",
)  # fmt: skip
_ENTITY_COLUMNS = (
    "page_id", "popularity", "is_person", "name_caseless", "ends_in_capital", "words_offsets", "words",
    "profile_offsets", "profile", "profile.weight",
)  # fmt: skip
