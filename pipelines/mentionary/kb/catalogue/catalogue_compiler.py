"""The rows of a release's catalogues are compiled into the arrays of one file, with one index of their names."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, distinct, find_all, lengths_of, offsets_of, owners, pick, text_keys
from mentionary.kb import profiles
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.catalogue.given_rows import GivenRows, listed_key
from mentionary.kb.catalogue.hierarchy import Hierarchy
from mentionary.kb.catalogue.name_table import COMMON, NO_VECTORS, PROPER, NameTable
from mentionary.kb.catalogue.row_analysis import RowAnalysis, analysis_id
from mentionary.kb.catalogue.usage import Learnt
from mentionary.kb.entities import EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.encoder import Encoder
from mentionary.records import standard_type
from mentionary.tables import Table, prefixed, string_column, strings_of
from mentionary.text.codes import MIN_IDF, WORD
from mentionary.text.contexts import Contexts
from mentionary.text.phrases import MAX_MENTION_WORDS
from mentionary.text.term_tables import number_terms, term_weights
from mentionary.text.word_weights import count_articles

# A word is an ordinary noun if it ends so many longer names, as `Valve` does `Exhaust Valve`.
_KINDS_OF_A_NOUN = 2

Typer = Callable[[Sequence[str]], Sequence[str]]


class Encoding(NamedTuple):
    """How names are to be encoded."""

    encoder: Encoder
    progress: Callable[[int, int], None]


class Placement(NamedTuple):
    """For each row, which entity it is in one base."""

    keys: Array
    page_ids: Array


def compile_catalogue(
    kb: KnowledgeBase,
    given: GivenRows,
    placement: Placement,
    encoding: Encoding | None,
    type_by_name: Typer | None,
    learnt: Learnt,
    earlier: Catalogue | None,
) -> Table:
    """Returns the arrays of some rows on a base. `type_by_name` guesses the types that new entities lack.

    What an `earlier` catalogue has of the same rows and names is used again, which does not change the result.
    """
    order = np.argsort(placement.keys)
    given, keys = given.take(order), placement.keys[order]
    is_new, twins = ~kb.are_of_wiki(keys), _twins(kb, given, learnt, earlier)
    analysis = _analysis(kb, given, learnt, earlier, twins)
    names, bounds, catalogues = analysis.names, analysis.name_offsets, given.table["catalogue"]
    idf = _word_idf(kb, analysis)
    encoded = _encoded(strings_of(names, "text"), encoding, earlier) if encoding else {}
    table = NameTable.of(names, owners(bounds), given.table["popularity"], encoded.pop("vectors", NO_VECTORS), None)
    is_seen_in_lower_case, is_a_head = _signs_of_common_nouns(analysis, catalogues)
    kinds = names["kind"] | np.where(names["kind"] & PROPER, 0, COMMON * (is_seen_in_lower_case | is_a_head)).astype(
        "u1"
    )
    types = np.array(strings_of(given.table, "type"), object)
    lacking = np.flatnonzero(is_new & (lengths_of(given.table["type_offsets"]) == 0))
    if type_by_name:
        types[lacking] = _guessed_types(given, lacking, type_by_name, earlier, twins[lacking])
    else:
        signs = kinds[bounds[lacking]] & PROPER > 0, is_seen_in_lower_case[bounds[lacking]]
        types[lacking] = np.array(["organisation", "concept", "other"], object)[np.select(signs, [0, 1], 2)]
    distinct_types, type_numbers = _numbered(types.tolist())
    entities = _with_profiles(analysis, kb.words.idf if kb.has_wiki else idf)._replace(
        keys=keys, page_ids=placement.page_ids[order], is_person=np.equal(distinct_types, "person")[type_numbers]
    )
    parents = given.rows_with(given.table["parent_keys"])
    return {
        **given.columns(),
        **prefixed("entities", entities.columns()),
        **prefixed("names", table.columns()),
        **prefixed("lexicon", _lexicon(names, table)),
        **prefixed("hierarchy", Hierarchy.of(given.table["parent_keys_offsets"], parents, catalogues)._asdict()),
        "name_texts": names["text"],
        "name_texts_offsets": names["text_offsets"],
        "name_kinds": kinds,
        "qualifiers": table.qualifiers(),
        **prefixed("learnt", learnt.columns()),
        **prefixed("encoder", encoded),
        **string_column("types", distinct_types),
        "type_numbers": type_numbers,
        "is_new": is_new,
        "idf": idf,
        **dict(sorted(analysis.columns().items())),
        **string_column("analysis_id", [analysis_id(kb)]),
    }


def _twins(kb: KnowledgeBase, given: GivenRows, learnt: Learnt, earlier: Catalogue | None) -> Array:
    """Returns for each row the one of an earlier catalogue that has the same analysis, or -1."""
    if not earlier or earlier.analysis_id != analysis_id(kb):
        return np.full(len(given), -1)
    keys, twins = given.table["key"], earlier.given.rows_with(given.table["key"])
    taught = {id for each in (learnt, earlier.learnt) for id in (*each.names, *each.words)}
    is_same = (earlier.given.table["digest"][twins] == given.table["digest"]) & ~np.isin(
        keys, list(map(listed_key, taught))
    )
    return np.where(is_same, twins, -1)


def _analysis(
    kb: KnowledgeBase, given: GivenRows, learnt: Learnt, earlier: Catalogue | None, twins: Array
) -> RowAnalysis:
    fresh = np.flatnonzero(twins < 0)
    if not earlier or len(fresh) == len(twins):
        return RowAnalysis.of(kb, given, fresh, learnt)
    known, rows = RowAnalysis.from_columns(earlier.stored), twins.copy()
    rows[fresh] = len(earlier.is_new) + np.arange(len(fresh))
    return (known.followed_by(RowAnalysis.of(kb, given, fresh, learnt)) if len(fresh) else known).take(rows)


def _word_idf(kb: KnowledgeBase, analysis: RowAnalysis) -> Array:
    """Returns a table of `term_weights`, from the number of entities that have each word."""
    function_words = kb.analyzer.vocabulary_of(list(kb.build.site.facts.function_words))[:, WORD].astype(np.uint32)
    named, described = analysis.names["words"], analysis.rows["described"][analysis.is_given]
    numbers, terms = number_terms(np.concatenate([named, described, function_words]))
    of_names, of_descriptions, of_function_words = np.split(numbers, np.cumsum([len(named), len(described)]))
    by_names, by_descriptions = (
        analysis.names["words_offsets"][analysis.name_offsets],
        offsets_of(analysis.rows["given_terms"]),
    )
    counts = count_articles(of_names, by_names[:-1], by_names[1:], len(terms))[0]
    counts += count_articles(of_descriptions, by_descriptions[:-1], by_descriptions[1:], len(terms))[0]
    # Few entities say little of how rare a word is, so they count as a sample of many.
    unseen = np.log(len(by_names) + 1000)
    idf = np.maximum(unseen - np.log1p(counts), MIN_IDF)
    idf[of_function_words] = MIN_IDF / 2
    return term_weights(terms, idf, unseen)


def _signs_of_common_nouns(analysis: RowAnalysis, catalogues: Array) -> tuple[Array, Array]:
    """Marks the names whose last word their catalogue also has in lower case, and words that end its longer names."""
    rows, names, marks = analysis.rows, analysis.names, catalogues.astype(np.int64) << 32
    lengths = lengths_of(names["words_offsets"])
    words = marks.repeat(rows["name_count"]).repeat(lengths) | names["words"]
    described = marks.repeat(lengths_of(rows["described_offsets"])) | rows["described"]
    last_words = pick(words, np.where(lengths > 0, names["words_offsets"][1:] - 1, -1), -1)
    heads, counts = np.unique(last_words[lengths > 1], return_counts=True)
    in_lower_case = distinct(words[names["words.is_lower"]], described[rows["described.is_lower"] & analysis.is_given])
    is_noun = (lengths == 1) & _are_among(last_words, heads[counts >= _KINDS_OF_A_NOUN])
    return _are_among(last_words, in_lower_case), is_noun


def _are_among(values: Array, ordered: Array) -> Array:
    return np.append(ordered, -2)[ordered.searchsorted(values)] == values


def _guessed_types(given: GivenRows, rows: Array, guess: Typer, earlier: Catalogue | None, twins: Array) -> Array:
    types, is_known = np.empty(len(rows), object), np.zeros(len(rows), bool)
    if earlier:
        is_known = pick(earlier.is_new, twins, False)
        types[is_known] = np.array(earlier.types, object)[earlier.type_numbers[twins[is_known]]]
    types[~is_known] = guess(given.strings("name", rows[~is_known]))
    return types


def _numbered(types: list[str]) -> tuple[list[str], Array]:
    standard = {each: standard_type(each) for each in set(types)}
    places = {each: number for number, each in enumerate(sorted(set(standard.values())))}
    numbers = {each: places[own] for each, own in standard.items()}
    return list(places), np.fromiter(map(numbers.__getitem__, types), np.int32, len(types))


def _with_profiles(analysis: RowAnalysis, idf: Array) -> EntityTable:
    terms, gaps, bounds = (analysis.rows[f"described{part}"] for part in ("", ".gap", "_offsets"))
    rows = np.flatnonzero(is_described := lengths_of(bounds) > 0)
    contexts = Contexts(terms, gaps, bounds[rows], bounds[rows + 1])
    offsets, terms, weights = profiles.summarise(contexts, np.ones(len(rows), bool), offsets_of(is_described), idf)
    return EntityTable.from_columns(
        analysis.entities | {"profile_offsets": offsets, "profile": terms, "profile.weight": weights}
    )


def _lexicon(names: Table, table: NameTable) -> Table:
    firsts = table.by_mention[table.mention_offsets[:-1]]
    lengths = np.minimum(lengths_of(names["words_offsets"])[firsts], MAX_MENTION_WORDS).astype(np.uint8)
    return {"heads": names["head"][firsts], "lengths": lengths}


def _encoded(texts: Sequence[str], encoding: Encoding, earlier: Catalogue | None) -> Table:
    """Returns the encoder's files, and the key and the vector of each name."""
    encoder, progress = encoding
    keys = text_keys(texts)
    known, vectors = earlier.vectors_by(encoder) if earlier else (keys[:0], NO_VECTORS)
    fresh, firsts = np.unique(keys, return_index=True)
    if len(firsts := firsts[~np.isin(fresh, known)]):
        more = encoder.encode([texts[first] for first in firsts], lambda done: progress(done, len(firsts)))
        known, vectors = np.append(known, keys[firsts]), np.vstack([vectors, more]) if len(known) else more
    known, rows = np.unique(known, return_index=True)
    return encoder.columns() | {"name_keys": keys, "vectors": vectors[rows[find_all(known, keys)]]}
