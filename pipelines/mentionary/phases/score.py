"""The phase `score` lets each source say how likely its candidates are."""

from collections.abc import Iterator, Sequence

import numpy as np

from mentionary.arrays import NO_ROWS, Array, lengths_of, owners, ranks_in_runs
from mentionary.core.batch import Batch, MentionTable
from mentionary.core.passages import Claims, Passages, Scorer, passages_of
from mentionary.core.phase import Phase, columns
from mentionary.core.precedence import BLOCKED_ROW, WIKI
from mentionary.deciding.claims import rules_of, sure_claims
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.tables import Table

# A document with very many mentions keeps so many candidates, shared evenly among them.
_DOCUMENT_CANDIDATES = 400_000
_FEW_MENTIONS = 500  # never have so many


class Score(Phase):
    """Runs some scorers in order. Each reads what those before it have left in the passages."""

    name = "score"
    reads = columns(
        batch="name_uses known matches",
        tokens="offsets as_written analysis terms",
        mentions="offsets documents spans roles is_name symbol_names forms alias_rows queries is_spelt_out",
        candidates="offsets keys entities senses",
    )
    writes = columns(
        mentions="rules", candidates="offsets keys entities senses sources probabilities answers is_pruned supporters"
    )

    def __init__(self, kb: KnowledgeBase, scorers: Sequence[Scorer]) -> None:
        self._kb, self._scorers = kb, scorers

    def run(self, batch: Batch) -> int:
        found, size, mentions = batch.candidates, len(batch.mentions.roles), batch.mentions
        parts: list[Table] = []
        for passages in self.passages(batch):
            own = [_of_the_wiki(passages), *(_claimed(passages, each) for each in passages.claims_by_precedence())]
            parts += [_likeliest(each, mentions) for each in own] if size > _FEW_MENTIONS else own
        rows = parts[0] if len(parts) == 1 and passages.is_whole_batch else _joined(parts)
        found.offsets, found.keys, found.entities = (
            rows["mention"].searchsorted(np.arange(size + 1)),
            rows["key"],
            rows["entity"],
        )
        found.senses, found.sources, found.probabilities = rows["sense"], rows["source"], rows["probability"]
        found.is_pruned, found.supporters, found.answers = rows.get("is_pruned"), rows.get("supporters"), found.entities
        if (successors := self._kb.successors(found.keys)) is not found.keys:
            moved, found.answers = (successors != found.keys).nonzero()[0], found.entities.copy()
            replacements = batch.known.entities.rows_of(successors[moved])
            found.answers[moved] = np.where(successors[moved] == NIL_KEY, BLOCKED_ROW, replacements)
        return len(found.keys)

    def passages(self, batch: Batch) -> Iterator[Passages]:
        """Yields a batch's passages once they are scored. Training takes its examples from these."""
        kb, mentions = self._kb, batch.mentions
        mentions.rules, answers = rules_of(kb.rules, batch) if kb.rules else (np.full(len(mentions.roles), -1), NO_ROWS)
        claims = sure_claims(kb, batch, answers)
        uses = np.full(len(mentions.roles), -1) if claims else NO_ROWS
        for passages in passages_of(batch, kb.words.idf):
            if claims:
                uses[passages.mentions] = np.arange(len(passages.mentions))
                passages.claims += [_among(each, uses) for each in claims]
                uses[passages.mentions] = -1
            for scorer in self._scorers:
                scorer(passages)
            yield passages


def _among(claims: Claims, uses: Array) -> Claims:
    rows = (uses[claims.uses] >= 0).nonzero()[0]
    return Claims(claims.source, uses[claims.uses[rows]], claims.keys[rows], claims.probabilities[rows])


def _of_the_wiki(passages: Passages) -> Table:
    offsets, senses, keys, entities = passages.shortlist
    rows = {"mention": passages.mentions[owners(offsets)], "key": keys, "entity": entities, "sense": senses}
    rows["source"], rows["probability"] = np.full(len(keys), WIKI, np.uint8), passages.probabilities
    optional = {"is_pruned": passages.is_pruned, "supporters": passages.supporters}
    rows |= {name: column for name, column in optional.items() if column is not None}
    return rows


def _claimed(passages: Passages, claims: Claims) -> Table:
    source, uses, keys, probabilities = claims
    rows = {"mention": passages.mentions[uses], "key": keys, "entity": passages.batch.known.entities.rows_of(keys)}
    return rows | {
        "sense": np.full(len(keys), -1),
        "source": np.full(len(keys), source, np.uint8),
        "probability": probabilities,
    }


def _likeliest(rows: Table, mentions: MentionTable) -> Table:
    most = np.maximum(1, _DOCUMENT_CANDIDATES // lengths_of(mentions.offsets)[mentions.documents])
    if (np.bincount(rows["mention"], minlength=len(most)) <= most).all():
        return rows
    order, is_kept = np.lexsort((-rows["probability"], rows["mention"])), np.empty(len(rows["mention"]), bool)
    is_kept[order] = ranks_in_runs(rows["mention"][order]) < most[rows["mention"][order]]
    return {name: column[is_kept] for name, column in rows.items()}


def _joined(parts: list[Table]) -> Table:
    """A part that lacks a column has zeros in it."""
    samples = {name: column for part in parts for name, column in part.items()}

    def column_of(part: Table, name: str) -> Array:
        return (
            part[name] if name in part else np.zeros((len(part["key"]), *samples[name].shape[1:]), samples[name].dtype)
        )

    order = np.concatenate([part["mention"] for part in parts]).argsort(kind="stable")
    return {name: np.concatenate([column_of(part, name) for part in parts]).take(order, axis=0) for name in samples}
