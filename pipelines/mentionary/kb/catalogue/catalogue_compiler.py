"""A catalogue's entries are compiled into the arrays of its file."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, owners, text_keys
from mentionary.io.catalogue_files import Entry
from mentionary.kb import profiles
from mentionary.kb.catalogue.catalogue_layer import ALIAS_SEPARATOR, Catalogue, listed_key
from mentionary.kb.catalogue.name_table import NO_VECTORS, CutNames, NameTable
from mentionary.kb.entities import EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.lexicon import CERTAIN
from mentionary.kb.title_tokens import new_entities
from mentionary.learning.encoder import Encoder
from mentionary.records import standard_type
from mentionary.tables import Table, prefixed, string_column
from mentionary.text import phrases as p
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import CASE, LOWER, LOWER_CASE, MIN_IDF, PUNCTUATED, SECTION, SHAPES, SHOUTED, WORD
from mentionary.text.contexts import Contexts
from mentionary.text.term_tables import number_terms, term_weights
from mentionary.text.word_weights import count_articles

_MAX_INVERTED_PARTS = 3
_DESCRIPTION_CHARACTERS = 2000  # the rest is kept, but tells no names apart
# A catalogue names common things, not proper ones, if so many of its names' last words are also seen in lower case.
_COMMON_SHARE = 0.5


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
) -> Table:
    """Returns the arrays of a catalogue on a base. `type_by_name` guesses the types that new entities lack."""
    order = np.argsort(placement.keys)
    entries, keys = [entries[number] for number in order.tolist()], placement.keys[order]
    is_new, given = ~kb.are_of_wiki(keys), _given_columns(entries)
    names_by_row = [list(dict.fromkeys(_names_of(entry))) for entry in entries]
    texts, bounds = [name for own in names_by_row for name in own], offsets_of(list(map(len, names_by_row)))
    names = _cut(kb, texts)
    described = _cut(kb, [entry.description[:_DESCRIPTION_CHARACTERS] for entry in entries])
    idf = _word_idf(kb, names, bounds, described)
    is_main = np.zeros(len(texts), bool)
    is_main[bounds[:-1]] = True
    encoded = _encoded(texts, encoding) if encoding else {}
    table = NameTable.of(names, owners(bounds), is_main, given["popularity"], encoded.pop("vectors", NO_VECTORS), None)
    is_common = _names_common_things(names, is_main, described)

    entities = new_entities(kb.analyzer, keys, [entry.name for entry in entries], kb.words.given_names)
    types = _types(entries, is_new, type_by_name or (lambda own: ["concept" if is_common else "other"] * len(own)))
    distinct_types, type_numbers = np.unique(types, return_inverse=True)
    entities = _with_profiles(entities, described, kb.words.idf if kb.has_wiki else idf)._replace(
        page_ids=placement.page_ids[order], is_person=(distinct_types == "person")[type_numbers]
    )
    id_keys = np.array([listed_key(entry.id) for entry in entries], np.int64)
    return {
        **prefixed("given", given),
        **prefixed("entities", entities.columns()),
        **prefixed("names", table.columns()),
        **prefixed("lexicon", _lexicon(kb, names, table, is_common)),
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


def _names_of(entry: Entry) -> Iterator[str]:
    """Lists turn names round, as in `Okonkwo, Ada`, and texts do not."""
    for name in entry.name, *entry.aliases:
        yield name
        if ", " in name and name.count(", ") < _MAX_INVERTED_PARTS:
            yield " ".join(reversed(name.split(", ")))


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


def _names_common_things(names: CutNames, is_main: Array, described: CutNames) -> bool:
    lower = np.concatenate([_in_lower_case(each.tokens) for each in (names, described)])
    rows = np.flatnonzero(is_main & (names.ends > names.starts))
    is_seen = np.isin(names.tokens.vocabulary[names.tokens.codes[names.ends[rows] - 1], WORD], lower)
    # The first word of a name has a capital in most lists, so longer names may show what single words do not.
    of_longer = is_seen[(names.ends - names.starts)[rows] > 1]
    return any(each.sum() > _COMMON_SHARE * len(each) for each in (is_seen, of_longer))


def _in_lower_case(tokens: Tokens) -> Array:
    return tokens.vocabulary[tokens.vocabulary[:, CASE] == LOWER_CASE, WORD]


def _types(entries: Sequence[Entry], is_new: Array, guess: Callable[[Sequence[str]], Sequence[str]]) -> list[str]:
    types = [entry.type for entry in entries]
    lacking = [row for row in np.flatnonzero(is_new).tolist() if not types[row]]
    for row, guessed in zip(lacking, guess([entries[row].name for row in lacking]), strict=True):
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


def _lexicon(kb: KnowledgeBase, names: CutNames, table: NameTable, is_common: bool) -> Table:
    """A word alone is spotted only in a case that it may have: `Reading` is a town, and `reading` is not."""
    phrases, lengths = p.describe(*names[1:]), names.ends - names.starts
    shapes, is_long = phrases.shapes, lengths > 1
    is_small_word = ~is_long & (kb.words.idf_of(phrases.mentions) < MIN_IDF)
    is_acronym = ~is_long & (shapes == SHOUTED)
    allowed = np.repeat((~is_acronym & ~is_small_word)[:, None], SHAPES, axis=1)
    allowed[:, LOWER] &= is_long | is_common | (shapes == LOWER)
    allowed[:, SHOUTED] |= is_acronym
    allowed[:, PUNCTUATED] = shapes == PUNCTUATED
    # The wiki's ordinary phrases keep their own link probabilities.
    allowed[:, LOWER] &= ~kb.wiki_knows(phrases.mentions) | (shapes == LOWER)
    allowed[[len(text) < 2 or text.isdigit() for text in names.texts]] = False  # any text is full of those
    allowed[lengths > p.MAX_MENTION_WORDS] = False
    firsts = table.by_mention[table.mention_offsets[:-1]]
    allowed = np.logical_or.reduceat(allowed[table.by_mention], table.mention_offsets[:-1])
    return {
        "probabilities": allowed.astype(np.uint8) * np.uint8(CERTAIN),
        "is_proper": (shapes[firsts] != LOWER) & (not is_common),
        "heads": phrases.heads[firsts],
        "lengths": np.minimum(lengths[firsts], p.MAX_MENTION_WORDS).astype(np.uint8),
    }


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
