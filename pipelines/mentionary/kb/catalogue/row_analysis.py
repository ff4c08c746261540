"""All that follows from a row's own text: its names, their keys and words, and the words of its description.

That is most of the work of a load, so a row whose text is unchanged takes it from the last release's file.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, digest, lengths_of, offsets_of, owners, spread
from mentionary.io.lists.listings import Entry
from mentionary.kb.catalogue.given_rows import GivenRows
from mentionary.kb.catalogue.name_table import COMMON, LEARNT, LOOSE, PROPER, SHORTENED, NameTable, name_columns
from mentionary.kb.catalogue.usage import Learnt
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.title_tokens import new_entities
from mentionary.records import standard_type
from mentionary.tables import Table, concatenate, narrowed, prefixed, string_column, take, unprefixed
from mentionary.text.codes import LOWER_CASE, SECTION
from mentionary.text.languages.naming import Naming, naming_of
from mentionary.text.phrases import analyze_each

_VERSION = 1  # goes up with whatever changes the analysis of a row, `naming.toml` included
_MAX_INVERTED_PARTS = 3
_DESCRIPTION_CHARACTERS = 2000  # the rest is kept, but tells no names apart
_PROPER_TYPES = "person", "place", "organisation"

_Names = dict[str, tuple[bool, int]]  # each with whether it is the main one, and its kind


def analysis_id(kb: KnowledgeBase) -> str:
    """Returns a name for all that an analysis depends on, but for its row."""
    return digest(_VERSION, kb.build.base_id, kb.build.normaliser.fingerprint)


class RowAnalysis(NamedTuple):
    """The analysis of some rows. Their names are in the rows' order, and the first of each is its main one."""

    rows: Table  # `name_count`; the terms `described`, of which the first `given_terms` are not from a corpus
    names: Table  # the `name_columns`, with each `text`, its `kind` and whether it `is_main`
    entities: Table  # with no profiles

    @classmethod
    def of(cls, kb: KnowledgeBase, given: GivenRows, rows: Array, learnt: Learnt) -> Self:
        """Analyses at least one row, with what a corpus has taught of it."""
        entries, ids = list(given.entries(rows)), given.qualified_ids(rows)
        by_row = _all_names(entries, naming_of(kb.build.site.language), [learnt.names.get(id, ()) for id in ids])
        texts = [name for own in by_row for name in own]
        is_main, kinds = np.array([facts for own in by_row for facts in own.values()], np.uint8).T
        names = (
            name_columns(kb.analyzer, texts) | string_column("text", texts) | {"kind": kinds, "is_main": is_main > 0}
        )
        described = [entry.description[:_DESCRIPTION_CHARACTERS] for entry in entries]
        with_learnt = [
            f"{text}. {' '.join(learnt.words[id])}" if id in learnt.words else text
            for id, text in zip(ids, described, strict=True)
        ]
        tokens, starts, ends, cuts = analyze_each(kb.analyzer, with_learnt, list(map(len, described)))
        tokens.gaps[starts[ends > starts]] = SECTION
        used = spread(starts, ends)
        own = {
            "name_count": np.array(list(map(len, by_row)), np.int32),
            "given_terms": (cuts - starts).astype(np.int32),
            "described_offsets": offsets_of(ends - starts),
            "described": tokens.terms[used],
            "described.gap": tokens.gaps[used],
            "described.is_lower": tokens.cases[used] == LOWER_CASE,
        }
        titles = [entry.name for entry in entries]
        return cls(own, names, new_entities(kb.analyzer, rows, titles, kb.words.given_names).columns())

    @classmethod
    def from_columns(cls, stored: Table) -> Self:
        """Returns the analysis that a compiled catalogue was made from. Most of it is in the indexes."""
        table, numbers = NameTable.from_columns(unprefixed("names", stored)), np.empty(len(stored["name_kinds"]), int)
        numbers[table.by_mention] = owners(table.mention_offsets)
        spellings = stored["analysis/spellings"]
        names = {
            "mention": table.mentions[numbers],
            "head": stored["lexicon/heads"][numbers],
            "form": table.forms,
            "words_offsets": table.word_offsets,
            "words": table.words,
            "words.is_lower": stored["analysis/is_lower"],
            "spelling": spellings,
            "spelling_offsets": np.append(0, np.flatnonzero(spellings == ord("\n")) + 1),
            "text": stored["name_texts"],
            "text_offsets": stored["name_texts_offsets"],
            "kind": stored["name_kinds"] & ~np.uint8(COMMON),
            "is_main": table.is_main,
        }
        entities = unprefixed("entities", stored)
        entities |= {name: entities[name][:0] for name in ("profile", "profile.weight")}
        entities["profile_offsets"] = np.zeros_like(entities["profile_offsets"])
        return cls(unprefixed("analysis/rows", stored), names, entities)

    def columns(self) -> Table:
        """Returns what `from_columns` needs beside the indexes."""
        more = {"spellings": self.names["spelling"], "is_lower": self.names["words.is_lower"]}
        return prefixed("analysis", prefixed("rows", narrowed(self.rows)) | more)

    @property
    def name_offsets(self) -> Array:
        """The bounds of each row's names."""
        return offsets_of(self.rows["name_count"])

    @property
    def is_given(self) -> Array:
        """Marks the terms of `described` that are the rows' own."""
        offsets = self.rows["described_offsets"]
        return np.arange(offsets[-1]) < (offsets[:-1] + self.rows["given_terms"]).repeat(lengths_of(offsets))

    def followed_by(self, others: Self) -> Self:
        """Returns its rows, and then some more."""
        return type(self)(*map(concatenate, zip(self, others, strict=True)))

    def take(self, rows: Array) -> Self:
        """Returns some rows, in the order given."""
        bounds = self.name_offsets
        names = spread(bounds[rows], bounds[rows + 1])
        return type(self)(take(self.rows, rows), take(self.names, names), take(self.entities, rows))


def _all_names(entries: Sequence[Entry], naming: Naming, learnt: Sequence[Sequence[str]]) -> list[_Names]:
    """Returns each row's own names, their variants, and those that a corpus has given it."""
    by_row = [_names_of(entry, naming) for entry in entries]
    variants = naming.variants({name for own in by_row for name in own})
    for own, short_names in zip(by_row, learnt, strict=True):
        more = [(variant, facts) for name, facts in own.items() for variant in variants.get(name, ())]
        for name, facts in *more, *((short, (False, LEARNT)) for short in short_names):
            own.setdefault(name, facts)
    return by_row


def _names_of(entry: Entry, naming: Naming) -> _Names:
    is_proper = standard_type(entry.type) in _PROPER_TYPES or any(naming.without_legal_forms(entry.name))
    found = _Names()
    for number, name in enumerate((entry.name, *entry.aliases, *entry.loose_aliases)):
        kind = PROPER * is_proper | LOOSE * (number > len(entry.aliases))
        found.setdefault(name, (name == entry.name, kind))
        if " " not in name:
            continue
        for shorter in (without_legal_forms := list(naming.without_legal_forms(name))):
            found.setdefault(shorter, (name == entry.name, kind | PROPER | SHORTENED))
        # Lists turn names round, as in `Okonkwo, Ada`, and texts do not.
        if 0 < name.count(", ") < _MAX_INVERTED_PARTS and not without_legal_forms:
            found.setdefault(" ".join(reversed(name.split(", "))), (False, kind))
    return found
