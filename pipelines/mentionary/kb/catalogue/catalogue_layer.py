"""A release's catalogues are one file: the rows as they were given, and all that linking needs to know of them."""

from dataclasses import asdict, replace
from functools import cached_property
from itertools import chain, starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, find, find_all
from mentionary.errors import MentionaryError
from mentionary.kb.catalogue.given_rows import LIST_SEPARATOR, GivenRows, listed_key
from mentionary.kb.catalogue.hierarchy import Hierarchy
from mentionary.kb.catalogue.name_table import NO_VECTORS, NameTable
from mentionary.kb.catalogue.usage import Learnt, Usage
from mentionary.kb.entities import EntityTable
from mentionary.kb.lexicon import Lexicon, lexicon_in_any_case
from mentionary.kb.segments import Segment
from mentionary.learning.encoder import Encoder
from mentionary.records import DEFAULT_CATALOGUE, Entity, qualified_id
from mentionary.storage.checked_files import CheckedFiles
from mentionary.storage.layout import override_path
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table, string_at, strings_of, unprefixed
from mentionary.text.term_tables import highest_weight
from mentionary.text.trigrams import nearest_names, trigrams_of

# Of the entities that share a name, the most popular are candidates.
MAX_NAMESAKES = 256
_PROMINENCE_UNIT = 10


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
    """The segment of all the catalogues of one release. Its rows are sorted by their entities' keys.

    The entity of a row is the wiki's if the row names one, and otherwise new.
    """

    def __init__(self, home: Path, fingerprint: str, files: CheckedFiles | None = None) -> None:
        self.fingerprint, self._path = fingerprint, override_path(home, fingerprint)
        self.stored = stored = read_pack((files or CheckedFiles()).checked(self._path))
        self._given = unprefixed("given", stored)
        self.entities = EntityTable.from_columns(unprefixed("entities", stored))
        self.names = NameTable.from_columns(unprefixed("names", stored))
        self.is_new, self.idf, self.popularity = stored["is_new"], stored["idf"], self._given["popularity"]
        self.catalogues = strings_of(stored, "catalogues")  # their names, sorted
        self.hierarchy = Hierarchy(**unprefixed("hierarchy", stored))
        self.name_kinds, self.type_numbers = stored["name_kinds"], stored["type_numbers"]
        self.analysis_id = string_at(stored, "analysis_id", 0)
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
        return lexicon_in_any_case(self.names.mentions, self.stored["lexicon/heads"], self.stored["lexicon/lengths"])

    def spellings(self, mention: int) -> list[Spelling]:
        """Returns the different names that are a mention, each as that of its least obscure row."""
        names = self.names.spelling(np.array([mention]), MAX_NAMESAKES)[1]
        texts = (string_at(self.stored, "name_texts", name) for name in names.tolist())
        by_name = (
            self.names.is_main[names],
            self.name_kinds[names],
            self.obscurity(self.names.entities[names]),
        )
        found = map(Spelling, texts, *(column.tolist() for column in by_name))
        return list({each[:3]: each for each in sorted(found, key=lambda each: each.obscurity)[::-1]}.values())

    @cached_property
    def given(self) -> GivenRows:
        """Its rows as they were given."""
        return GivenRows.from_columns(self.stored)

    @cached_property
    def learnt(self) -> Learnt:
        """What its corpus taught it."""
        return Learnt.from_columns(unprefixed("learnt", self.stored))

    @cached_property
    def encoder(self) -> Encoder | None:
        """The encoder that its names were encoded with, if any."""
        if not (own := unprefixed("encoder", self.stored)):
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
        """Returns the popularity of some rows on a logarithmic scale, where the median of their catalogue is 0."""
        medians = self._totals_and_medians[self._given["catalogue"][rows], 1]
        return (np.log1p(self.popularity[rows]) - medians) / _PROMINENCE_UNIT

    def obscurity(self, rows: Array) -> Array:
        """Returns by how many powers of ten some rows fall short of a thousandth of their catalogue's popularity."""
        totals = self._totals_and_medians[self._given["catalogue"][rows], 0]
        return np.maximum(0, np.log10(totals / (1 + self.popularity[rows])) - 3)

    @cached_property
    def _totals_and_medians(self) -> Array:
        """Each catalogue has a scale of its own: ten clients are not obscure beside all towns."""
        each = (self.popularity[self._given["catalogue"] == number] for number in range(len(self.catalogues)))
        return np.array([(own.sum() + len(own), np.log1p(np.median(own))) for own in each])

    def vectors_by(self, encoder: Encoder) -> tuple[Array, Array]:
        """Returns the key of each name's text and its vector, if those are from an encoder, and otherwise none."""
        if self.encoder and self.encoder.encodes_as(encoder) and len(self.stored["encoder/name_keys"]):
            return self.stored["encoder/name_keys"], self.names.vectors
        return np.zeros(0, np.int64), NO_VECTORS

    def row_of_id(self, qualified: str) -> int:
        """Returns the row that has a `qualified_id`, or -1."""
        place = find(self.stored["id_keys"], listed_key(qualified))
        return self.stored["id_rows"].item(place) if place >= 0 else -1

    def rows_given(self, id: str) -> list[int]:
        """Returns the rows that a user may mean by `ID` or `NAME:ID`. An obsolete id stands for its replacement."""
        name, _, rest = id.partition(":")
        readings = [(each, id) for each in self.catalogues] + [(name, rest)] * (name in self.catalogues)
        rows = set(map(self.row_of_id, starmap(qualified_id, readings))) - {-1}
        return sorted(rows or set(starmap(self._replacement, readings)) - {-1})

    def row_given(self, id: str) -> int:
        """Returns the one of `rows_given`, or -1. It refuses an id that is ambiguous."""
        if len(rows := self.rows_given(id)) > 1:
            ids = sorted(f"{self.catalogue_of(row)}:{self.cell('id', row):.80}" for row in rows)
            raise MentionaryError(f"{len(rows)} catalogues have the id {id!r:.80}. Give {' or '.join(ids)}.")
        return rows.pop() if rows else -1

    def row_referred_to(self, qualified: str, name: str | None) -> int:
        """Returns the row that had an id and a name once, whatever it is called now, or -1 if it has gone.

        It may have moved to another catalogue with both, or have become obsolete and been replaced.
        """
        if (row := self.row_of_id(qualified)) >= 0 and not len(self.disowned) and len(self.catalogues) == 1:
            return row
        prefix, _, rest = qualified.partition(":")
        moved = (self.row_of_id(qualified_id(each, id)) for id in (qualified, rest) for each in self.catalogues)
        if name and len(self.disowned) and find(self.disowned, reference_key(qualified, name)) >= 0:
            row = -1
        elif row < 0:
            row = max(self._replacement(DEFAULT_CATALOGUE, qualified), self._replacement(prefix, rest))
        return next((each for each in chain([row], moved) if each >= 0 and self.cell("name", each) == name), row)

    def _replacement(self, catalogue: str, id: str) -> int:
        into = self.given.replacements.get(catalogue, {}).get(id)
        return self.row_of_id(qualified_id(catalogue, into)) if into else -1

    def catalogue_of(self, row: int) -> str:
        """Returns the name of a row's catalogue."""
        return self.catalogues[self._given["catalogue"].item(row)]

    def qualified_id(self, row: int) -> str:
        """Returns the id under which corrections refer to a row."""
        return qualified_id(self.catalogue_of(row), self.cell("id", row) or "")

    def shortest_id(self, row: int) -> str:
        """Returns what a user can give for a row: its id, with its catalogue's name if that alone is ambiguous."""
        id = self.cell("id", row) or ""
        return id if len(self.catalogues) == 1 or self.rows_given(id) == [row] else f"{self.catalogue_of(row)}:{id}"

    def names_of(self, row: int) -> list[str]:
        """Returns a row's name and all its aliases, as they were given."""
        cells = (self.cell(column, row) for column in ("name", "aliases", "loose_aliases"))
        return [name for cell in cells if cell for name in cell.split(LIST_SEPARATOR)]

    def overview(self) -> list[dict[str, Any]]:
        """Returns each catalogue's number of rows, and how it was read."""
        counts = np.bincount(self._given["catalogue"]).tolist()
        return [
            {"name": each.name, "rows": own} | asdict(each)
            for each, own in zip(self.given.origins, counts, strict=True)
        ]

    def cell(self, column: str, row: int) -> str | None:
        """Returns a cell as it was given, or None if it was empty."""
        return string_at(self._given, column, row) or None

    def type_of(self, row: int) -> str | None:
        """Returns the type that a row gives, or for a new entity the one that its name suggests."""
        return self.types[self.type_numbers.item(row)] or None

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
            catalogue=self.catalogue_of(row),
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
