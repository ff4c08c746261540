"""Today's arrays for each pack that an earlier release stored in another way, or not at all.

Before format 4, a table had a value for each slot, which all terms with those low bits shared, and did not say which
terms it had. Today's table reads the same if every slot is free, and holds that value.
"""

from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.builds import Build
from mentionary.corpus.prose import NO_PROSE, PROSE
from mentionary.entity_types.type_model import TYPE_MODEL, TypeModel, stored_weights
from mentionary.io.lists.listings import Entry, Listing, Origin
from mentionary.kb.catalogue.given_rows import GivenRows
from mentionary.kb.catalogue.hierarchy import Hierarchy
from mentionary.kb.catalogue.name_table import COMMON, NameTable
from mentionary.kb.catalogue.usage import Learnt
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.entity_facts import ENTITY_FACTS, NO_TYPE
from mentionary.kb.entity_search import SEARCH_INDEX, index_for_search
from mentionary.kb.vectors import word_vectors
from mentionary.ranking.corpus_prior import CORPUS_PRIOR, CorpusPrior
from mentionary.reading.case_model import CASE_MODEL, usual_case
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, narrowed, prefixed, string_column, strings_of, unprefixed
from mentionary.text.codes import FREE

_FIRST_WITH_FACTS = 5


def converter_of(path: Path) -> Callable[[Table], Table] | None:
    """Returns what turns the arrays of an old base's file into today's, or None if they are today's already."""
    converters: dict[str, Callable[[Table], Table]] = {
        "words.pack": _word_weights,
        "search.pack": _search_index,
        "types.pack": _type_model,
        "word-vectors.pack": upgraded_word_vectors,
        "title-index.pack": lambda stored: narrowed(stored) | {"terms": stored["terms"].astype(np.uint32)},
        "entities.pack": _entities,
        **dict.fromkeys(("dictionary.pack", "graph.pack"), narrowed),
    }
    return converters.get(path.name)


def lacking_packs(old: Build, build: Build) -> dict[Path, Callable[[], Table]]:
    """Returns what makes each pack that a base's revision did not write. They need its entity table."""
    prior = {CORPUS_PRIOR.path(build): CorpusPrior()._asdict} if build.inputs else {}
    of_all: dict[Path, Callable[[], Table]] = {
        PROSE.path(build): lambda: _prose(read_pack(ENTITIES.path(old))),
        **prior,
    }
    if build.revision >= _FIRST_WITH_FACTS:
        return of_all

    def entities() -> EntityTable:
        return EntityTable.from_columns(read_pack(ENTITIES.path(build), verify=True))

    return {
        ENTITY_FACTS.path(build): lambda: _no_facts(len(entities().keys)),
        SEARCH_INDEX.path(build): lambda: index_for_search(entities()).columns(),
        TYPE_MODEL.path(build): TypeModel()._asdict,
        CASE_MODEL.path(build): usual_case()._asdict,
        **of_all,
    }


def upgraded_word_vectors(stored: Table) -> Table:
    """Returns the arrays of a basis's word vectors, or of a user's."""
    return word_vectors(stored["terms"], stored["vectors"][:-1])._asdict()


def upgraded_override(stored: Table) -> Table | None:
    """Returns the arrays of an old catalogue or retrained mention, or None if they are today's, as rules' are."""
    if "given/id" in stored:
        return _catalogue(stored)
    if "lesson" in stored and "prototypes" not in stored:
        return stored | {"prototypes": np.zeros((0, 0), np.float32), "prototype-shifts": np.zeros(0)}
    return None


def _entities(stored: Table) -> Table:
    """Their vectors' file has the same name."""
    return stored if "vectors" in stored else EntityTable.from_columns(stored).columns()


def _prose(entities: Table) -> Table:
    return {name: entities[name][entities["end"] > entities["start"]] for name in NO_PROSE}


def _word_weights(stored: Table) -> Table:
    frequencies = {"log_frequency": np.log(stored["frequency"]).astype(np.float16)}
    return {"idf": _in_free_slots(stored["idf"]), **frequencies, "given_names": stored["given_names"]}


def _search_index(stored: Table) -> Table:
    kept = {name: column for name, column in stored.items() if name not in ("prefixes", "prefix_popularity")}
    return kept | _trigrams("trigrams", stored)


def _type_model(stored: Table) -> Table:
    return {"features": _free_slots(stored["weights"]), "weights": stored_weights(stored["weights"])}


def _no_facts(entities: int) -> Table:
    texts = string_column("description", [""] * entities) | string_column("aliases", [""] * entities)
    return {"type": np.full(entities, NO_TYPE, np.uint8)} | texts


def _catalogue(stored: Table) -> Table:
    upgraded = stored | _trigrams("names/trigrams", stored)
    upgraded |= {"idf": _in_free_slots(stored["idf"]), "disowned": np.zeros(0, np.int64)}
    upgraded |= _spellings(stored) | prefixed("learnt", Learnt().columns()) | string_column("corpora", ["", ""])
    upgraded |= _as_the_default_catalogue(stored)
    upgraded["qualifiers"] = NameTable.from_columns(unprefixed("names", upgraded)).qualifiers()
    del upgraded["lexicon/probabilities"], upgraded["lexicon/is_proper"]
    if "encoder/name_keys" in stored:
        # Its vectors depended on their batches, so the next load must use none of them again.
        upgraded |= string_column("encoder/pooling", ["mean"]) | {"encoder/name_keys": np.zeros(0, np.int64)}
    return upgraded


def _as_the_default_catalogue(stored: Table) -> Table:
    """It was the only one, and its rows had no parents. The next load analyses them all."""
    ids, names, aliases, *details = (
        stored["given/popularity"].tolist() if field == "popularity" else strings_of(stored, f"given/{field}")
        for field in ("id", "name", "aliases", "description", "type", "popularity", "url", "wikipedia")
    )
    lists = [tuple(filter(None, each.split("\n"))) for each in aliases]
    given = GivenRows.of(Listing(Origin(), list(map(Entry, ids, names, lists, *details))))
    flat = Hierarchy.of(given.table["parent_keys_offsets"], given.table["parent_keys"], given.table["catalogue"])
    return given.columns() | prefixed("hierarchy", flat._asdict()) | string_column("analysis_id", [""])


def _spellings(stored: Table) -> Table:
    """The names' texts were not stored, but follow from the rows. Their other spellings come with the next load."""
    texts = list[str]()
    for name, aliases in zip(strings_of(stored, "given/name"), strings_of(stored, "given/aliases"), strict=True):
        given = [name, *filter(None, aliases.split("\n"))]
        inverted = [" ".join(reversed(each.split(", "))) if each.count(", ") < 3 else each for each in given]
        texts += dict.fromkeys(chain.from_iterable(zip(given, inverted, strict=True)))
    kinds = np.empty(len(texts), np.uint8)
    is_proper = stored["lexicon/is_proper"].repeat(np.diff(stored["names/mention_offsets"]))
    kinds[stored["names/by_mention"]] = np.where(is_proper, 0, COMMON)
    return string_column("name_texts", texts) | {"name_kinds": kinds}


def _trigrams(prefix: str, stored: Table) -> Table:
    idf = stored[f"{prefix}/idf"]
    return {f"{prefix}/hashes": _free_slots(idf), f"{prefix}/idf": _in_free_slots(idf)}


def _free_slots(by_slot: Array) -> Array:
    return np.full(len(by_slot), FREE, np.uint32)


def _in_free_slots(weights: Array) -> Array:
    return np.column_stack([_free_slots(weights), weights.view(np.uint32)])
