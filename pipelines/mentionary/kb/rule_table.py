"""A release's rules are compiled to one file of keys, which is the second layer of its knowledge base."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, find, find_all, owners, spread, text_key
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import EntityTable
from mentionary.kb.layers import Patch
from mentionary.kb.overrides import override_path
from mentionary.storage.packs import copy_pack, write_pack
from mentionary.tables import prefixed, unprefixed
from mentionary.text.analyzer import Analysis


class RuleTable(NamedTuple):
    """These are a release's rules as one base sees them. A rule is named by its row of the descriptions."""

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


class Rules:
    """The layer of one release's rules. It is read whole when it is made."""

    def __init__(self, home: Path, fingerprint: str, aliases: AliasTable) -> None:
        self.fingerprint, self._path = fingerprint, override_path(home, fingerprint)
        stored = copy_pack(self._path, verify=True)
        self.table = table = RuleTable(*(stored[name] for name in RuleTable._fields))
        self.absent = EntityTable.from_columns(unprefixed("absent", stored))
        self._no_aliases = aliases.take(np.zeros(0, np.int64))
        self._in_any_case = np.unique(table.mentions[owners(table.rule_offsets)[table.spellings == 0]])
        self._absent_replacements = table.replacements[self.absent.rows_of(table.replacements) >= 0]

    def phrase_rule(self, row: int, analysis: Analysis, start: int, end: int) -> tuple[int, int] | None:
        """Returns the newest rule of a row of `mentions` that holds for a token range, with its answer."""
        table = self.table
        for place in range(table.rule_offsets[row], table.rule_offsets[row + 1]):
            if not table.spellings[place] or table.spellings[place] == spelling_key(analysis, start, end):
                return table.phrase_rules.item(place), table.answers.item(place)
        return None

    def merged_key(self, key: int) -> int:
        """Returns the entity that a key has been merged into, or else the key."""
        row = find(self.table.entities, key)
        return (self.table.replacements.item(row) if row >= 0 else key) or key

    def knows(self, mentions: Array) -> Array:
        """Marks the mentions that have a rule for any spelling."""
        return find_all(self._in_any_case, mentions) >= 0

    def patches(self, mentions: Array) -> list[Patch]:
        """Returns rows only if an answer may be an entity that the wiki lacks."""
        if not len(self.absent.keys):
            return []
        rows = self.absent.rows_of(np.union1d(self._answers(mentions), self._absent_replacements))
        return [Patch(self._no_aliases, self.absent.take(rows[rows >= 0]))] if (rows >= 0).any() else []

    def more_entities(self, mentions: Array, entities: Array) -> Array:
        """Returns the answers of the mentions' rules, and what those and the entities are merged into."""
        answers = self._answers(mentions)
        rows = find_all(self.table.entities, np.append(entities, answers))
        return np.append(answers, self.table.replacements[rows[rows >= 0]])

    def files(self) -> list[Path]:
        """Returns its one file."""
        return [self._path]

    def hold(self) -> None:
        """Does nothing, since it has read its file."""

    def _answers(self, mentions: Array) -> Array:
        rows, offsets = find_all(self.table.mentions, mentions), self.table.rule_offsets
        return self.table.answers[spread(offsets[rows[rows >= 0]], offsets[rows[rows >= 0] + 1])]
