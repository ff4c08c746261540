"""A catalogue's entries are compiled into the arrays of its file."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, owners, pick, text_keys
from mentionary.io.catalogue_files import Entry
from mentionary.kb import profiles
from mentionary.kb.catalogue.catalogue_layer import ALIAS_SEPARATOR, Catalogue, listed_key
from mentionary.kb.catalogue.name_table import COMMON, LEARNT, NO_VECTORS, PROPER, SHORTENED, CutNames, NameTable
from mentionary.kb.catalogue.usage import Learnt
from mentionary.kb.entities import EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.title_tokens import new_entities
from mentionary.learning.encoder import Encoder
from mentionary.records import standard_type
from mentionary.tables import Table, prefixed, string_column
from mentionary.text import phrases as p
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import CASE, LOWER_CASE, MIN_IDF, SECTION, WORD
from mentionary.text.contexts import Contexts
from mentionary.text.languages.naming import Naming, naming_of
from mentionary.text.term_tables import number_terms, term_weights
from mentionary.text.word_weights import count_articles

_MAX_INVERTED_PARTS = 3
_DESCRIPTION_CHARACTERS = 2000  # the rest is kept, but tells no names apart
# A word is an ordinary noun if it ends so many longer names, as `Valve` does `Exhaust Valve`.
_KINDS_OF_A_NOUN = 2
_PROPER_TYPES = "person", "place", "organisation"


class Encoding(NamedTuple):
    """How names are to be encoded. The vectors of an earlier catalogue with that encoder are used again."""

    encoder: Encoder
    earlier: Catalogue | None
    progress: Callable[[int, int], None]


class Placement(NamedTuple):
    """For each entry, which entity it is in one base."""

    keys: Array
    page_ids: Array


def compile_catalogue(
    kb: KnowledgeBase,
    entries: Sequence[Entry],
    placement: Placement,
    encoding: Encoding | None,
    type_by_name: Callable[[Sequence[str]], Sequence[str]] | None,
    learnt: Learnt,
) -> Table:
    """Returns the arrays of a catalogue on a base. `type_by_name` guesses the types that new entities lack."""
    order = np.argsort(placement.keys)
    entries, keys = [entries[number] for number in order.tolist()], placement.keys[order]
    is_new, given = ~kb.are_of_wiki(keys), _given_columns(entries)
    by_row = _all_names(entries, naming_of(kb.build.site.language), learnt)
    texts, bounds = [name for own in by_row for name in own], offsets_of(list(map(len, by_row)))
    is_main, kinds = np.array([facts for own in by_row for facts in own.values()], np.uint8).T
    names = _cut(kb, texts)
    described = _cut(kb, [entry.description[:_DESCRIPTION_CHARACTERS] for entry in entries])
    idf = _word_idf(kb, names, bounds, described)
    encoded = _encoded(texts, encoding) if encoding else {}
    table = NameTable.of(
        names, owners(bounds), is_main > 0, given["popularity"], encoded.pop("vectors", NO_VECTORS), None
    )
    is_seen_in_lower_case, is_a_head = _signs_of_common_nouns(names, described)
    kinds = kinds | np.where(kinds & PROPER, 0, COMMON * (is_seen_in_lower_case | is_a_head)).astype(np.uint8)
    entities = new_entities(kb.analyzer, keys, [entry.name for entry in entries], kb.words.given_names)
    signs = kinds[bounds[:-1]] & PROPER > 0, is_seen_in_lower_case[bounds[:-1]]
    plain_types = np.select(signs, ["organisation", "concept"], "other")
    types = _types(entries, is_new, type_by_name, plain_types)
    distinct_types, type_numbers = np.unique(types, return_inverse=True)
    if learnt.words:
        words = (" ".join(learnt.words.get(entry.id, ())) for entry in entries)
        described = _cut(kb, list(map("{}. {}".format, described.texts, words)))
    entities = _with_profiles(entities, described, kb.words.idf if kb.has_wiki else idf)._replace(
        page_ids=placement.page_ids[order], is_person=(distinct_types == "person")[type_numbers]
    )
    id_keys = np.array([listed_key(entry.id) for entry in entries], np.int64)
    return {
        **prefixed("given", given),
        **prefixed("entities", entities.columns()),
        **prefixed("names", table.columns()),
        **prefixed("lexicon", _lexicon(names, table)),
        **string_column("name_texts", texts),
        "name_kinds": kinds,
        "qualifiers": table.qualifiers(),
        **prefixed("learnt", learnt.columns()),
        **prefixed("encoder", encoded),
        **string_column("types", distinct_types.tolist()),
        "type_numbers": type_numbers.astype(np.int32),
        "is_new": is_new,
        "idf": idf,
        "id_keys": np.sort(id_keys),
        "id_rows": np.argsort(id_keys).astype(np.int32),
    }


def _given_columns(entries: Sequence[Entry]) -> Table:
    cells = dict(zip(Entry._fields, zip(*entries, strict=True), strict=True))
    columns = {"popularity": np.array(cells.pop("popularity"), np.float64)}
    cells["aliases"] = tuple(map(ALIAS_SEPARATOR.join, cells["aliases"]))
    for name, strings in cells.items():
        columns |= string_column(name, strings)
    return columns


def _all_names(entries: Sequence[Entry], naming: Naming, learnt: Learnt) -> list[dict[str, tuple[bool, int]]]:
    """Returns each row's own names, their variants, and those that a corpus has given it."""
    by_row = [_names_of(entry, naming) for entry in entries]
    variants = naming.variants({name for own in by_row for name in own})
    for entry, own in zip(entries, by_row, strict=True):
        more = [(variant, facts) for name, facts in own.items() for variant in variants.get(name, ())]
        for name, facts in *more, *((short, (False, LEARNT)) for short in learnt.names.get(entry.id, ())):
            own.setdefault(name, facts)
    return by_row


def _names_of(entry: Entry, naming: Naming) -> dict[str, tuple[bool, int]]:
    """Returns a row's names, each with whether it is the main one, and its kind."""
    is_proper = standard_type(entry.type) in _PROPER_TYPES or any(naming.without_legal_forms(entry.name))
    found, kind = dict[str, tuple[bool, int]](), PROPER * is_proper
    for name in entry.name, *entry.aliases:
        found.setdefault(name, (name == entry.name, kind))
        if " " not in name:
            continue
        for shorter in (without_legal_forms := list(naming.without_legal_forms(name))):
            found.setdefault(shorter, (name == entry.name, PROPER | SHORTENED))
        # Lists turn names round, as in `Okonkwo, Ada`, and texts do not.
        if 0 < name.count(", ") < _MAX_INVERTED_PARTS and not without_legal_forms:
            found.setdefault(" ".join(reversed(name.split(", "))), (False, kind))
    return found


def _cut(kb: KnowledgeBase, texts: Sequence[str]) -> CutNames:
    return CutNames(texts, *p.analyze_each(kb.analyzer, texts, [0] * len(texts))[:3])


def _word_idf(kb: KnowledgeBase, names: CutNames, bounds: Array, described: CutNames) -> Array:
    """Returns a table of `term_weights`, from the number of entities that have each word."""
    function_words = kb.analyzer.vocabulary_of(list(kb.build.site.facts.function_words))[:, WORD].astype(np.uint32)
    numbers, terms = number_terms(np.concatenate([names.tokens.terms, described.tokens.terms, function_words]))
    of_names, of_descriptions, of_function_words = np.split(
        numbers, np.cumsum([len(names.tokens.codes), len(described.tokens.codes)])
    )
    counts = count_articles(of_names, names.starts[bounds[:-1]], names.ends[bounds[1:] - 1], len(terms))[0]
    counts += count_articles(of_descriptions, described.starts, described.ends, len(terms))[0]
    # Few entities say little of how rare a word is, so they count as a sample of many.
    unseen = np.log(len(bounds) + 1000)
    idf = np.maximum(unseen - np.log1p(counts), MIN_IDF)
    idf[of_function_words] = MIN_IDF / 2
    return term_weights(terms, idf, unseen)


def _signs_of_common_nouns(names: CutNames, described: CutNames) -> tuple[Array, Array]:
    """Marks the names whose last word the table also has in lower case, and the single words that end longer names."""
    _, tokens, starts, ends = names
    last_words = np.where(ends > starts, pick(tokens.vocabulary[tokens.codes, WORD], ends - 1), 0)
    heads, counts = np.unique(last_words[ends - starts > 1], return_counts=True)
    is_noun = (ends - starts == 1) & np.isin(last_words, heads[counts >= _KINDS_OF_A_NOUN])
    return np.isin(last_words, np.concatenate([_in_lower_case(each.tokens) for each in (names, described)])), is_noun


def _in_lower_case(tokens: Tokens) -> Array:
    return tokens.vocabulary[tokens.vocabulary[:, CASE] == LOWER_CASE, WORD]


def _types(
    entries: Sequence[Entry], is_new: Array, guess: Callable[[Sequence[str]], Sequence[str]] | None, plain: Array
) -> list[str]:
    types = [entry.type for entry in entries]
    lacking = [row for row in np.flatnonzero(is_new).tolist() if not types[row]]
    guesses = guess([entries[row].name for row in lacking]) if guess else plain[lacking].tolist()
    for row, guessed in zip(lacking, guesses, strict=True):
        types[row] = guessed
    standard = {each: standard_type(each) for each in set(types)}
    return [standard[each] for each in types]


def _with_profiles(entities: EntityTable, described: CutNames, idf: Array) -> EntityTable:
    _, tokens, starts, ends = described
    rows = np.flatnonzero(ends > starts)
    tokens.gaps[starts[rows]] = SECTION
    contexts = Contexts(tokens.terms, tokens.gaps, starts[rows], ends[rows])
    offsets, terms, weights = profiles.summarise(contexts, np.ones(len(rows), bool), offsets_of(ends > starts), idf)
    return entities._replace(profile_offsets=offsets, profile_terms=terms, profile_weights=weights)


def _lexicon(names: CutNames, table: NameTable) -> Table:
    firsts = table.by_mention[table.mention_offsets[:-1]]
    starts, ends = names.starts[firsts], names.ends[firsts]
    lengths = np.minimum(ends - starts, p.MAX_MENTION_WORDS).astype(np.uint8)
    return {"heads": p.describe(names.tokens, starts, ends).heads, "lengths": lengths}


def _encoded(texts: Sequence[str], encoding: Encoding) -> Table:
    """Returns the encoder's files, and the key and the vector of each name."""
    encoder, earlier, progress = encoding
    keys = text_keys(texts)
    known, vectors = earlier.vectors_by(encoder) if earlier else (keys[:0], NO_VECTORS)
    fresh, firsts = np.unique(keys, return_index=True)
    if len(firsts := firsts[~np.isin(fresh, known)]):
        more = encoder.encode([texts[first] for first in firsts], lambda done: progress(done, len(firsts)))
        known, vectors = np.append(known, keys[firsts]), np.vstack([vectors, more]) if len(known) else more
    known, rows = np.unique(known, return_index=True)
    return encoder.columns() | {"name_keys": keys, "vectors": vectors[rows[find_all(known, keys)]]}
