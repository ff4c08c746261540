"""A release's catalogue is one file: the rows as they were given, and all that linking needs to know of them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, find, find_all, text_key
from mentionary.io.catalogue_files import Entry
from mentionary.kb.catalogue.name_table import NO_VECTORS, NameTable
from mentionary.kb.catalogue.usage import Learnt, Usage
from mentionary.kb.entities import EntityTable
from mentionary.kb.lexicon import Lexicon, lexicon_in_any_case
from mentionary.kb.segments import Segment
from mentionary.learning.encoder import Encoder
from mentionary.records import Entity
from mentionary.storage.checked_files import CheckedFiles
from mentionary.storage.layout import override_path
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table, string_at, strings_of, unprefixed
from mentionary.text.term_tables import highest_weight
from mentionary.text.trigrams import nearest_names, trigrams_of

ALIAS_SEPARATOR = "\n"
# Of the entities that share a name, the most popular are candidates.
MAX_NAMESAKES = 256
_PROMINENCE_UNIT = 10


def listed_key(catalogue_id: str) -> int:
    """Returns the key of an entity that is only in the catalogue. No title has a brace, so none has this key."""
    return text_key(f"{{{catalogue_id}}}")


def reference_key(catalogue_id: str, name: str) -> int:
    """Returns the key of how a rule or an example refers to a row: by its id, under the name that it had then."""
    return listed_key(f"{catalogue_id}\n{name}")


def save_catalogue(home: Path, arrays: Table) -> str:
    """Stores a compiled catalogue, and returns its fingerprint."""
    fingerprint = f"{array_digest(*arrays.values()):016x}"
    write_pack(override_path(home, fingerprint), arrays)
    return fingerprint


class Spelling(NamedTuple):
    """One of a catalogue's names."""

    text: str
    is_main: bool
    kind: int
    obscurity: float  # of its row


class Catalogue(Segment):
    """The segment of one release's catalogue. Its rows are sorted by their entities' keys.

    The entity of a row is the wiki's if the row names one, and otherwise new.
    """

    def __init__(self, home: Path, fingerprint: str, files: CheckedFiles | None = None) -> None:
        self.fingerprint, self._path = fingerprint, override_path(home, fingerprint)
        self._stored = stored = read_pack((files or CheckedFiles()).checked(self._path))
        self._given = unprefixed("given", stored)
        self.entities = EntityTable.from_columns(unprefixed("entities", stored))
        self.names = NameTable.from_columns(unprefixed("names", stored))
        self.is_new, self.idf, self.popularity = stored["is_new"], stored["idf"], self._given["popularity"]
        self.types = strings_of(stored, "types")  # the distinct ones; a row with none has ""
        # The sorted keys of references to rows that went, and whose ids have since been given to something else.
        self.disowned = stored["disowned"]
        self.qualifiers = stored["qualifiers"]  # the sorted terms that a name has before its last word
        self.usage = Usage.from_columns(unprefixed("learnt/usage", stored))
        # The names of the home's copies: of the corpus that it learnt from, and of its wiki's at the time.
        self.corpus, self.wikis_corpus = (name or None for name in strings_of(stored, "corpora"))

    @cached_property
    def lexicon(self) -> Lexicon:
        """Its names, in any case. How likely each use of one is to mean it is for the spotter to say."""
        return lexicon_in_any_case(self.names.mentions, self._stored["lexicon/heads"], self._stored["lexicon/lengths"])

    def spellings(self, mention: int) -> list[Spelling]:
        """Returns the different names that are a mention, each as that of its most popular row."""
        names = self.names.spelling(np.array([mention]), MAX_NAMESAKES)[1]
        texts = (string_at(self._stored, "name_texts", name) for name in names.tolist())
        by_name = (
            self.names.is_main[names],
            self._stored["name_kinds"][names],
            self.obscurity(self.names.entities[names]),
        )
        found = map(Spelling, texts, *(column.tolist() for column in by_name))
        return list({each[:3]: each for each in reversed(list(found))}.values())

    @cached_property
    def _total_popularity(self) -> float:
        return float(self.popularity.sum()) + len(self.popularity)

    @cached_property
    def learnt(self) -> Learnt:
        """What its corpus taught it."""
        return Learnt.from_columns(unprefixed("learnt", self._stored))

    @cached_property
    def encoder(self) -> Encoder | None:
        """The encoder that its names were encoded with, if any."""
        if not (own := unprefixed("encoder", self._stored)):
            return None
        return Encoder.from_columns(own)

    @property
    def encoder_name(self) -> str | None:
        """The model or the folder that a user gave as its encoder."""
        return self.encoder.name if self.encoder else None

    @cached_property
    def unseen_idf(self) -> float:
        """The idf of a word that no row has."""
        return highest_weight(self.idf)

    def prominence(self, rows: Array) -> Array:
        """Returns the popularity of some rows on a logarithmic scale, where the median is 0."""
        return (np.log1p(self.popularity[rows]) - self._median) / _PROMINENCE_UNIT

    def obscurity(self, rows: Array) -> Array:
        """Returns by how many powers of ten some rows fall short of a thousandth of the popularity of all rows."""
        return np.maximum(0, np.log10(self._total_popularity / (1 + self.popularity[rows])) - 3)

    @cached_property
    def _median(self) -> float:
        return np.log1p(np.median(self.popularity))

    def vectors_by(self, encoder: Encoder) -> tuple[Array, Array]:
        """Returns the key of each name's text and its vector, if those are from an encoder, and otherwise none."""
        if self.encoder and self.encoder.encodes_as(encoder) and len(self._stored["encoder/name_keys"]):
            return self._stored["encoder/name_keys"], self.names.vectors
        return np.zeros(0, np.int64), NO_VECTORS

    def row_of_id(self, catalogue_id: str) -> int:
        """Returns the row that has an id, or -1."""
        place = find(self._stored["id_keys"], listed_key(catalogue_id))
        return self._stored["id_rows"].item(place) if place >= 0 else -1

    def row_referred_to(self, catalogue_id: str, name: str | None) -> int:
        """Returns the row that had an id and a name once, whatever it is called now, or -1 if it has gone."""
        is_disowned = name and len(self.disowned) and find(self.disowned, reference_key(catalogue_id, name)) >= 0
        return -1 if is_disowned else self.row_of_id(catalogue_id)

    def cell(self, column: str, row: int) -> str | None:
        """Returns a cell as it was given, or None if it was empty."""
        return string_at(self._given, column, row) or None

    def type_of(self, row: int) -> str | None:
        """Returns the type that a row gives, or for a new entity the one that its name suggests."""
        return self.types[self._stored["type_numbers"].item(row)] or None

    def entries(self) -> Iterator[Entry]:
        """Yields the rows as they were given."""
        columns = (
            self.popularity.tolist() if name == "popularity" else strings_of(self._given, name)
            for name in Entry._fields
        )
        for id, name, aliases, *others in zip(*columns, strict=True):
            yield Entry(id, name, tuple(aliases.split(ALIAS_SEPARATOR)) if aliases else (), *others)

    def spelt_like(self, text: str, count: int) -> Array:
        """Returns the rows that have one of the names which are spelt most like a text, or like its start."""
        names = self.names
        found = nearest_names(names.trigrams, trigrams_of([text], is_unfinished=len(text) > 1), names.boosts, count)
        return np.unique(names.entities[found[found >= 0]])

    def rows_named(self, mentions: Array) -> Array:
        """Returns the rows that have one of some mentions as a name."""
        return np.unique(self.names.entities[self.names.spelling(mentions, MAX_NAMESAKES)[1]]).astype(np.int64)

    def knows(self, mentions: Array) -> Array:
        return find_all(self.names.mentions, mentions) >= 0

    def has_rows(self, mentions: Array, entities: Array) -> bool:
        return bool(len(self._new_rows(entities)))

    def entity_rows(self, mentions: Array, entities: Array) -> list[EntityTable]:
        return [self.entities.take(self._new_rows(entities))]

    def further_entities(self, mentions: Array, entities: Array) -> Array:
        """Returns the entities that have one of the mentions as a name. Those stand beside the wiki's senses."""
        return self.entities.keys[self.rows_named(mentions)]

    def described(self, key: int, entity: Entity) -> Entity:
        if (row := self.entities.row_of(key)) < 0:
            return entity
        given = self.popularity.item(row)
        return replace(
            entity,
            catalogue_id=self.cell("id", row),
            type=self.type_of(row) or entity.type,
            description=self.cell("description", row) or entity.description,
            url=entity.url or self.cell("url", row),
            popularity=entity.popularity or (int(given) if given.is_integer() else given),
        )

    def files(self) -> list[Path]:
        return [self._path]

    def _new_rows(self, keys: Array) -> Array:
        rows = self.entities.rows_of(np.unique(keys))
        return rows[(rows >= 0) & self.is_new[rows]]
