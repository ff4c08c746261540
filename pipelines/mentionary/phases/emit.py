"""The phase `emit` turns the decided mentions into links, and lists what each document is about."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import pairwise, repeat

import numpy as np

from mentionary.arrays import Array, pick
from mentionary.core.batch import KEPT, UNKNOWN_NAME, Batch
from mentionary.core.phase import Phase, columns
from mentionary.deciding.kernels.mixing_loops import Mixer
from mentionary.kb.entities import NIL_KEY, EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.phases.document_entities import Sieve, subjects_of
from mentionary.phases.explanations import Explainer
from mentionary.phases.unknown_names import are_ruled_out, group_names, types_of_unknown
from mentionary.records import Candidate, Link

_RECORDS_HELD = 1 << 15
# A document with very many mentions lists so many candidates, shared evenly among them.
_DOCUMENT_CANDIDATES = 400_000

# The title, page id, Wikidata id, address, type, catalogue id and catalogue of a link.
Record = tuple[str | None, int | None, str | None, str | None, str | None, str | None, str | None]
_NIL_RECORD: Record = None, None, None, None, None, None, None


class Emit(Phase):
    """Makes one link for each given span, or else one for each spotted mention that is worth showing."""

    name = "emit"
    reads = columns(
        batch="known",
        tokens="plains origins as_written analysis terms",
        mentions="documents spans characters roles offsets symbol_names forms alias_rows rules namesakes "
        "full_names antecedents own_shares inherited inherited_probabilities best scores is_linked dropped",
        candidates="offsets keys entities sources probabilities answers supporters",
    )
    writes = columns(batch="all_links links subjects entities")

    def __init__(self, kb: KnowledgeBase, explainer: Explainer) -> None:
        self._kb, self._explainer, self._records = kb, explainer, {NIL_KEY: _NIL_RECORD}
        self._sieve = Sieve(kb)

    def run(self, batch: Batch) -> int:
        mentions, options = batch.mentions, batch.options
        shows_unknown = not batch.is_raw or options.spot == "names" or options.entities
        shown = (mentions.dropped <= (UNKNOWN_NAME if shows_unknown else KEPT)).nonzero()[0]
        if batch.is_raw:
            shown = shown[mentions.characters[shown, 0].argsort(kind="stable")]
        bounds = mentions.documents[shown].searchsorted(np.arange(len(batch.documents) + 1))
        is_linked = mentions.is_linked[shown]
        # What a link is about: its entity, or the first use of an unknown name in full.
        subjects, unknown = mentions.best.answers[shown], (~is_linked).nonzero()[0]
        records = self._records_of(batch.known.entities, np.where(is_linked, subjects, -1))
        if len(unknown):
            subjects[unknown] = group_names(mentions, shown[unknown])
            guesses = [
                each[4] for each in self._records_of(batch.known.entities, mentions.best.answers[shown[unknown]])
            ]
            types = types_of_unknown(self._kb, batch, shown[unknown], subjects[unknown], guesses)
            for place, kind in zip(unknown.tolist(), types, strict=True):
                records[place] = None, None, None, None, kind, None, None
        links = self._links(batch, shown, bounds, records) if len(shown) else ()
        batch.all_links = batch.links = [links[first:end] for first, end in pairwise(bounds.tolist())]
        batch.subjects = []
        if options.entities:
            subjects[is_linked] = batch.known.entities.keys[subjects[is_linked]]
            keys = subjects.tolist()
            for place in unknown[are_ruled_out(self._kb, batch, shown[unknown], subjects[unknown])].tolist():
                keys[place] = None
            by_document = (keys[first:end] for first, end in pairwise(bounds.tolist()))
            batch.subjects = list(map(subjects_of, batch.links, by_document))
        self._sieve.keep_wanted(batch)
        batch.entities = [tuple(each.entity for each in own) for own in batch.subjects] or [None] * len(batch.links)
        return len(links)

    def _links(self, batch: Batch, shown: Array, bounds: Array, records: list[Record]) -> tuple[Link, ...]:
        starts, ends = _given_offsets(batch, shown, bounds)
        documents, options = batch.documents, batch.options
        places = zip(batch.mentions.documents[shown].tolist(), starts, ends, strict=True)
        texts = [documents[number].text[start:end] for number, start, end in places]
        scores = (batch.mentions.scores[shown].round(4) * batch.mentions.is_linked[shown]).tolist()
        candidates = self._candidates(batch, shown) if options.top_k else repeat(None)
        explanations = self._explainer.explanations(batch, shown, texts) if options.explain else repeat(None)
        *known_as, types, ids, lists = zip(*records, strict=True)
        return tuple(map(Link, starts, ends, texts, *known_as, scores, candidates, explanations, types, ids, lists))

    def _candidates(self, batch: Batch, shown: Array) -> Iterable[tuple[Candidate, ...]]:
        """The others keep their order and proportions, below the best one's score and within what it leaves."""
        mentions, mixer = batch.mentions, Mixer(batch.mentions, batch.candidates)
        most = min(batch.options.top_k, max(1, _DOCUMENT_CANDIDATES // mentions.crowd))
        by_mention = shown, mentions.best.probabilities[shown], mentions.scores[shown], mentions.scores[shown].round(4)
        for mention, best, score, rounded in zip(*(each.tolist() for each in by_mention), strict=True):
            answers, scale = mixer.answers_of(mention), min(score / max(best, 1e-9), (1 - score) / max(1 - best, 1e-9))
            rows = nlargest(most if best else 0, answers, key=answers.__getitem__)
            scores = [rounded, *(round(answers[row] * scale, 4) for row in rows[1:])]
            records = self._records_of(batch.known.entities, np.array(rows, np.int64))
            yield tuple(
                Candidate(each[0] or "", *each[1:4], own, *each[4:]) for each, own in zip(records, scores, strict=False)
            )

    def _records_of(self, entities: EntityTable, rows: Array) -> list[Record]:
        if len(records := self._records) > _RECORDS_HELD:  # a new one, since another thread may be reading this
            records = self._records = {NIL_KEY: _NIL_RECORD}
        keys = pick(entities.keys, rows, NIL_KEY).tolist()
        for key in set(keys).difference(records):
            each = self._kb.entity_at(entities, entities.row_of(key))
            records[key] = each.title, each.page_id, each.qid, each.url, each.type, each.catalogue_id, each.catalogue
        return list(map(records.__getitem__, keys))


def _given_offsets(batch: Batch, shown: Array, bounds: Array) -> tuple[Sequence[int], Sequence[int]]:
    """Returns where some mentions are in the texts as they were given. Each has the symbols of its entity's title."""
    if not batch.is_raw:
        starts, ends = zip(*(span for document in batch.documents for span in document.spans or ()), strict=True)
        return starts, ends
    mentions, tokens, characters = batch.mentions, batch.tokens, batch.mentions.characters
    if mentions.symbol_names:
        characters = characters.copy()
        for row, name in mentions.symbol_names.items():
            if mentions.best.answers[row] == batch.known.entities.row_of(name.entity):
                characters[row] = name.start, name.end
    offsets = (characters[shown] - tokens.origins[mentions.documents[shown], None]).T
    for number, plain in enumerate(tokens.plains):
        if plain.rounds:
            own = slice(bounds[number], bounds[number + 1])
            offsets[:, own] = plain.to_given(*offsets[:, own])
    return offsets[0].tolist(), offsets[1].tolist()
