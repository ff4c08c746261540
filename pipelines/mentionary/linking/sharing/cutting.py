"""A smaller base is cut from a release's wiki, with its changed pages, and the other segments are put on top."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mentionary.arrays import (
    Array,
    bucket_slice,
    digest,
    find_all,
    owners,
    spread,
    sum_runs,
)
from mentionary.artefacts.artefact import Artefact
from mentionary.artefacts.basis import HELD_OUT_RULE, WORD_WEIGHTS
from mentionary.candidates.title_search import TITLE_INDEX, index_titles
from mentionary.coherence.graph import GRAPH, Graph, strongest
from mentionary.corpus.titles import TITLES
from mentionary.entity_types.type_model import TYPE_MODEL, TypeModel
from mentionary.errors import MentionaryError
from mentionary.kb import profiles
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.kb.entities import ENTITIES
from mentionary.kb.entity_facts import ENTITY_FACTS
from mentionary.kb.entity_search import SEARCH_INDEX, index_for_search
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.lexicon import LINK_PROBABILITIES, REACH, extend_reach, new_reach
from mentionary.kb.vectors import ENTITY_VECTORS, WORD_VECTORS
from mentionary.linking.inventory import artefacts_of
from mentionary.linking.presets import preset_of
from mentionary.linking.sharing.choosing import SenseUsage, usage_in
from mentionary.linking.snapshot import Snapshot
from mentionary.mention_models.linear_model import with_largest_weights
from mentionary.mention_models.model_format import LINEAR
from mentionary.mention_models.shards import StoredModel, model_shard, shard_table, wiki_model
from mentionary.spotting.word_columns import SEEN
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.storage.files import copy_file
from mentionary.storage.object_store import fetched
from mentionary.storage.packs import write_pack
from mentionary.tables import Table, narrowed, take, where
from mentionary.text.codes import FREE
from mentionary.text.term_tables import into_slots

_MIN_WORDS = 20_000
# The size is met from below, within so much of it, or else as nearly as so many tries come.
_NEAR_ENOUGH, _TRIES = 0.97, 8
_FOR_THE_MANIFEST = 16_000  # and the card, in bytes

Contents = dict[Artefact[Any], Table]


def cut_to_size(snapshot: Snapshot, size: int, folder: Path, others: int = 0) -> Snapshot:
    """Returns the most of a release that fits in so many bytes, beside some `others`. Its files are in a folder."""
    kb, room = snapshot.kb, size - others - _FOR_THE_MANIFEST
    if (whole := _size_of(snapshot.files())) <= room:
        return snapshot
    of_users = [path for segment in kb.segments[:-1] for path in segment.files()]
    if kb.build.is_blank:
        raise _too_small(size, size - room + whole)
    usage, artefacts = usage_in(kb), artefacts_of(kb.build)

    def cut(share: float) -> tuple[Contents, int]:
        contents = _contents(kb, usage, share)
        copied = [each.path(kb.build) for each in artefacts if each not in contents]
        sizes = (_pack_size(contents[each]) for each in artefacts if each in contents)
        return contents, _size_of([*of_users, *copied]) + sum(sizes)

    contents, least = cut(0)
    if least > room:
        raise _too_small(size, size - room + least)
    share, contents = _largest_share(cut, room, (0, least, contents), whole)

    name = digest(kb.build.base_id, kb.build.to_json()["caught_up"], share, [path.name for path in of_users])
    inputs = kb.build.inputs and replace(kb.build.inputs, word_vectors=None)
    build = replace(kb.build, home=folder, corpus_id=name, basis_id=name, id=name, inputs=inputs)
    build = replace(build, site=kb.build.live_site, caught_up=None, adopted=None)
    for artefact in artefacts:
        if artefact in contents:
            write_pack(artefact.path(build), contents[artefact])
        else:
            copy_file(artefact.path(kb.build), artefact.path(build))
    for path in of_users:
        copy_file(path, folder / path.relative_to(kb.build.home))
    return Snapshot.from_json(folder, snapshot.to_json() | {"build": build.to_json()})


def _largest_share(
    cut: Callable[[float], tuple[Contents, int]], room: int, fitting: tuple[float, int, Contents], whole: int
) -> tuple[float, Contents]:
    """The size grows about as the square root of the share, which gives each next try."""
    (low, low_size, contents), high, high_size = fitting, 1.0, whole
    aim = room * (1 + _NEAR_ENOUGH) / 2
    for number in range(_TRIES):
        if low_size >= _NEAR_ENOUGH * room:
            break
        part = np.clip((aim - low_size) / (high_size - low_size), 0.1, 0.9) if number % 3 < 2 else 0.5
        tried, size = cut(share := float(np.sqrt(low) + part * (np.sqrt(high) - np.sqrt(low))) ** 2)
        if size <= room:
            low, low_size, contents = share, size, tried
        else:
            high, high_size = share, size
    return low, contents


def _contents(kb: KnowledgeBase, usage: SenseUsage, share: float) -> Contents:
    """Returns the arrays of each artefact that is cut, whether or not the release has it.

    The entities that stay keep the same share of their words, edges and weights, which makes room for more of them.
    """
    (is_kept, is_sense_kept), wiki, base = usage.kept(share), kb.wiki, kb.base
    entities, aliases = kb.wiki_entities(keys := usage.entities[is_kept]), _aliases(kb, usage, is_sense_kept)
    thrift = base[HELD_OUT_RULE].thrift / max(share, 1e-3)
    lexicon, _, rows = wiki.lexicon_for(aliases.keys)
    extend_reach(reach := new_reach(len(aliases.keys)), aliases.heads, aliases.lengths)
    titles = wiki.title_stack().merged().table

    def attached(name: str, of_base: Table) -> Table:
        table, rows = wiki.attached_for(name, of_base, keys)
        return take({name: column for name, column in table.items() if name != "key"}, rows)

    contents: Contents = {
        ENTITIES: profiles.pruned(entities, thrift).columns(),
        ALIASES: aliases.columns(),
        TITLES: where(titles, ~wiki.has(titles["entity"]) | (find_all(keys, titles["entity"]) >= 0)),
        LINK_PROBABILITIES: {"chances": lexicon.probabilities[rows], "is_proper": lexicon.is_proper[rows]},
        REACH: {"reach": reach},
        ENTITY_FACTS: narrowed(attached("facts", base[ENTITY_FACTS])),
        TITLE_INDEX: index_titles(entities)._asdict(),
        SEARCH_INDEX: index_for_search(entities).columns(),
    }
    if kb.build.inputs:
        graph = Graph.from_columns(attached("edges", base[GRAPH].columns()))
        neighbours = find_all(keys, wiki.keys_at(graph.neighbours)).astype(np.int32)
        edges = where(
            {"entity": owners(graph.offsets), "neighbour": neighbours, "count": graph.counts}, neighbours >= 0
        )
        caps = preset_of(kb.build).graph_reach.caps(entities, thrift)
        contents[GRAPH] = strongest(edges, caps, entities.popularity[edges["neighbour"]]).columns()
        contents[ENTITY_VECTORS] = attached("vectors", {"vectors": base[ENTITY_VECTORS]})
    ambiguous = aliases.keys[aliases.used_sense_counts() > 1]
    for number in range(shards := kb.build.model_shards):
        own = ambiguous[bucket_slice(ambiguous, number, shards)].tolist()
        contents[model_shard(number)] = shard_table(
            [(key, _thinned(found, share)) for key in own if (found := wiki_model(kb, key))]
        )
    return contents | _word_tables(kb, share)


def _aliases(kb: KnowledgeBase, usage: SenseUsage, is_sense_kept: Array) -> AliasTable:
    rows = np.flatnonzero(sum_runs(is_sense_kept, usage.sense_offsets))
    marks = is_sense_kept[spread(usage.sense_offsets[rows], usage.sense_offsets[rows + 1])]
    return kb.wiki_aliases(usage.mentions[rows]).with_senses(marks)


def _thinned(stored: StoredModel, part: float) -> StoredModel:
    return stored._replace(model=with_largest_weights(stored.model, part)) if stored.model.item(0) == LINEAR else stored


def _word_tables(kb: KnowledgeBase, share: float) -> Contents:
    """The rarest words come to count as unseen."""

    def highest(values: Array) -> Array:
        return np.argsort(-values.astype(np.float32), kind="stable")[: max(_MIN_WORDS, round(share * len(values)))]

    def slotted(terms: Array, by_slot: list[Array], worth: Array) -> list[Array]:
        filled = np.flatnonzero(terms != FREE)
        if not len(filled):  # an upgraded table does not say which terms it has
            return [terms, *by_slot]
        table, slots = into_slots(terms[kept := filled[highest(worth[filled])]])
        sources = np.full(len(table), np.argmax(terms == FREE))
        sources[slots] = kept
        return [table, *(column[sources] for column in by_slot)]

    words, statistics, types = kb.words, kb.base[WORD_STATISTICS], kb.base[TYPE_MODEL]
    terms, idf, frequency = slotted(words.idf[:, 0], [words.idf[:, 1], words.log_frequency], words.log_frequency)
    contents: Contents = {
        WORD_WEIGHTS: words._replace(idf=np.column_stack([terms, idf]), log_frequency=frequency)._asdict(),
        WORD_STATISTICS: take(statistics._asdict(), np.sort(highest(statistics.values[:, SEEN]))),
        TYPE_MODEL: TypeModel(*slotted(types.features, [types.weights], np.ptp(types.weights / 2, axis=1)))._asdict(),
    }
    if kb.build.inputs:
        vectors = kb.base[WORD_VECTORS]
        rows = np.sort(highest(words.frequency_of(vectors.terms)))
        contents[WORD_VECTORS] = {"terms": vectors.terms[rows], "vectors": vectors.vectors[np.append(rows, -1)]}
    return contents


def _size_of(paths: list[Path]) -> int:
    return sum(fetched(path).stat().st_size for path in paths)


def _pack_size(arrays: Table) -> int:
    """At most. Each array has a place in the header, and is aligned."""
    return 64 + sum(each.nbytes + 128 for each in arrays.values())


def _too_small(size: int, least: int) -> MentionaryError:
    return MentionaryError(
        f"The release does not fit in {size / 10**6:,.1f} MB. Its corrections, its catalogue and the models that all "
        f"mentions share take {least / 10**6 + 0.05:,.1f} MB."
    )
