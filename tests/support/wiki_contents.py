"""All that a release knows of its wiki, as plain dicts that do not say where a row is stored."""

from dataclasses import replace

import numpy as np

from mentionary.arrays import distinct
from mentionary.coherence.graph import GRAPH, Graph
from mentionary.kb.aliases import ALIASES
from mentionary.kb.entities import ENTITIES
from mentionary.kb.vectors import ENTITY_VECTORS
from mentionary.mention_models.shards import wiki_model


def contents_of(kb, titles):
    wiki, base = kb.wiki, kb.base
    mentions = distinct(base[ALIASES].keys, wiki.changed_keys("aliases"))
    mentions = mentions[wiki.knows(mentions)]
    keys = distinct(base[ENTITIES].keys, wiki.changed_keys("entities"))
    entities = kb.wiki_entities(keys)
    names = dict(zip(entities.keys.tolist(), entities.titles(np.arange(len(entities.keys))), strict=True))
    lexicon, aliases, rows = wiki.lexicon_for(mentions)
    found = {
        "counts": kb.counts(),
        "titles": {title: kb.follow_title(title) for title in titles},
        "entities": {
            title: (
                replace(kb.entities([key])[0], type=None),
                entities.is_person[row],
                entities.title_words(row).tolist(),
            )
            for row, (key, title) in enumerate(names.items())
        },
        "profiles": {title: entities.profile(row) for row, title in enumerate(names.values())},
        "senses": {
            key: sorted((names[each.entity], *each[1:]) for each in kb.wiki_senses(key)) for key in mentions.tolist()
        },
        "spellings": {key: _spellings(aliases, row) for key, row in zip(mentions.tolist(), rows, strict=True)},
        "spotting": {
            key: (lexicon.probabilities[row].tolist(), lexicon.is_proper[row])
            for key, row in zip(mentions.tolist(), rows, strict=True)
        },
        "models": {
            key: (model.fingerprint, model.model.tobytes())
            for key in mentions.tolist()
            if (model := wiki_model(kb, key))
        },
    }
    if kb.build.inputs and not kb.build.adopted:  # which keeps its edges to entities that have gone
        vectors, places = wiki.attached_for("vectors", {"vectors": base[ENTITY_VECTORS]}, entities.keys)
        found["vectors"] = dict(zip(names.values(), vectors["vectors"][places].tolist(), strict=True))
        found["edges"] = _edges(wiki, entities.keys, list(names.values()))
    return found


def _spellings(aliases, row):
    own, senses = slice(*aliases.form_offsets[row : row + 2]), aliases.senses[aliases.sense_range(row)]
    return sorted(
        zip(aliases.forms[own], senses[aliases.form_senses[own]], aliases.form_article_counts[own], strict=True)
    )


def _edges(wiki, keys, titles):
    lists, rows = wiki.attached_for("edges", wiki.base[GRAPH].columns(), keys)
    graph, by_node = Graph.from_columns(lists), dict(zip(wiki.nodes_of(keys).tolist(), titles, strict=True))
    return sorted(
        (*sorted((title, by_node[graph.neighbours.item(edge)])), graph.counts.item(edge))
        for title, row in zip(titles, rows, strict=True)
        for edge in range(*graph.offsets[row : row + 2])
    )
