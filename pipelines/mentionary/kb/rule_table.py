"""A release's rules are compiled to one file of keys, which is a segment of its knowledge base."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, find, find_all, owners, pick, spread, text_key
from mentionary.kb.entities import NIL_KEY, EntityTable
from mentionary.kb.lexicon import CERTAIN, lexicon_of
from mentionary.kb.segments import Segment, rows_with
from mentionary.storage.layout import override_path
from mentionary.storage.packs import copy_pack, write_pack
from mentionary.tables import prefixed, unprefixed
from mentionary.text.analyzer import Analysis
from mentionary.text.codes import PUNCTUATED, SHAPES
from mentionary.text.spans import Spans


class RuleTable(NamedTuple):
    """A release's rules as one base sees them. A rule is named by its row of the descriptions."""

    # Each phrase that has an `always` or a `never`, sorted by key. Its rules are `rule_offsets[i]:rule_offsets[i + 1]`
    # of the three arrays after that, the newest first.
    mentions: Array
    heads: Array
    lengths: Array
    is_punctuated: Array
    rule_offsets: Array
    phrase_rules: Array
    spellings: Array  # the key of the one spelling that it holds for, or 0 for any
    answers: Array  # an entity's key, or NIL_KEY
    # Each entity that is blocked or merged, sorted by key.
    entities: Array
    entity_rules: Array
    replacements: Array  # the entity at the end of its merges, or NIL_KEY if it is blocked
    description_bytes: Array
    description_offsets: Array

    def description(self, rule: int) -> str:
        """Returns a rule as an explanation names it."""
        return (
            self.description_bytes[self.description_offsets[rule] : self.description_offsets[rule + 1]]
            .tobytes()
            .decode()
        )


def spelling_key(analysis: Analysis, start: int, end: int) -> int:
    """Returns the key of how a token range is spelt."""
    return text_key(" ".join(analysis.spellings[code] for code in analysis.tokens.codes[start:end].tolist()))


def save_rules(home: Path, table: RuleTable, absent: EntityTable) -> str:
    """Stores compiled rules with the entities that they name and the wiki lacks, and returns their fingerprint."""
    arrays = table._asdict() | prefixed("absent", absent.columns())
    fingerprint = f"{array_digest(*arrays.values()):016x}"
    write_pack(override_path(home, fingerprint), arrays)
    return fingerprint


class Rules(Segment):
    """The segment of one release's rules. It is read whole when it is made."""

    def __init__(self, home: Path, fingerprint: str) -> None:
        self.fingerprint, self._path = fingerprint, override_path(home, fingerprint)
        stored = copy_pack(self._path, verify=True)
        self.table = table = RuleTable(*(stored[name] for name in RuleTable._fields))
        self._absent = EntityTable.from_columns(unprefixed("absent", stored))
        self._in_any_case = np.unique(table.mentions[owners(table.rule_offsets)[table.spellings == 0]])
        self._absent_replacements = table.replacements[self._absent.rows_of(table.replacements) >= 0]
        probabilities = np.full((len(table.mentions), SHAPES), CERTAIN, np.uint8)
        probabilities[~table.is_punctuated, PUNCTUATED] = 0
        self.lexicon = lexicon_of(table.mentions, table.heads, table.lengths, probabilities, table.lengths > 0)

    def phrase_rules(self, analysis: Analysis, spans: Spans) -> tuple[Array, Array]:
        """Returns the newest `always` or `never` that holds for each span, or -1, and the key of its answer."""
        table = self.table
        rows = find_all(table.mentions, spans.phrases.mentions)
        places = pick(table.rule_offsets, rows, -1)
        for span in pick(table.spellings, places).nonzero()[0].tolist():
            spellings = 0, spelling_key(analysis, spans.starts[span], spans.ends[span])
            own = range(places[span], table.rule_offsets[rows[span] + 1])
            places[span] = next((place for place in own if table.spellings[place] in spellings), -1)
        return pick(table.phrase_rules, places, -1), pick(table.answers, places)

    def are_never(self, analysis: Analysis, spans: Spans) -> Array:
        """Marks the spans for which a `never` holds."""
        numbers, answers = self.phrase_rules(analysis, spans)
        return (numbers >= 0) & (answers == NIL_KEY)

    def entity_rule(self, key: int) -> int:
        """Returns the `block` or the `merge` of an entity, or -1."""
        return self.table.entity_rules.item(row) if (row := find(self.table.entities, key)) >= 0 else -1

    def knows(self, mentions: Array) -> Array:
        """Marks the mentions that have a rule for any spelling."""
        return find_all(self._in_any_case, mentions) >= 0

    def has_rows(self, mentions: Array, entities: Array) -> bool:
        return bool(len(self._absent_replacements) or (self._absent.rows_of(entities) >= 0).any())

    def entity_rows(self, mentions: Array, entities: Array) -> list[EntityTable]:
        return [rows_with(self._absent, entities)] if len(self._absent.keys) else []

    def further_entities(self, mentions: Array, entities: Array) -> Array:
        """Returns the answers of the mentions' rules, and what those and the entities are merged into."""
        answers = self._answers(mentions)
        rows = find_all(self.table.entities, np.concatenate((entities, answers)))
        return np.concatenate((answers, self.table.replacements[rows[rows >= 0]]))

    def successors(self, entities: Array) -> Array:
        rows = find_all(self.table.entities, entities)
        return np.where(rows >= 0, self.table.replacements[rows], entities) if (rows >= 0).any() else entities

    def named_entities(self) -> list[EntityTable]:
        return [self._absent]

    def files(self) -> list[Path]:
        return [self._path]

    def _answers(self, mentions: Array) -> Array:
        rows, offsets = find_all(self.table.mentions, mentions), self.table.rule_offsets
        return self.table.answers[spread(offsets[rows[rows >= 0]], offsets[rows[rows >= 0] + 1])]
