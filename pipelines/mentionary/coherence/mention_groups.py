"""Scored passages are cut into the mention groups that the document-level methods work on."""

import numpy as np

from mentionary.arrays import Array, owners
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.coherence.graph import GRAPH, Graph
from mentionary.coherence.groups import GraphEvidence, GroupedUses, MentionGroups
from mentionary.coherence.kernels import evidence_loops, group_loops
from mentionary.core.batch import EVIDENCE
from mentionary.core.passages import Passages
from mentionary.core.precedence import FIRST_OF_USERS
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.entities import ENTITIES, NIL_ROW
from mentionary.kb.kernels import vector_loops
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.vectors import WORD_VECTORS
from mentionary.ranking.prior import priors_of


def groups_of(kb: KnowledgeBase, passages: Passages, side_words: int) -> MentionGroups | None:
    """Returns the groups that hold an undecided use, if any, for passages that have their `probabilities`."""
    known, shortlist, contexts = passages.batch.known, passages.shortlist, passages.contexts
    fixed, certainties = _fixed_entities(passages)
    order = np.lexsort((contexts.starts, owners(passages.bounds)))
    members, bounds = group_loops.in_groups(order, passages.bounds, shortlist.offsets, fixed, certainties)
    if not len(members):
        return None
    words, first = kb.base[WORD_VECTORS], passages.lefts.min()
    word_rows = words.rows(contexts.terms[first : passages.rights.max()])
    window, phrase = group_loops.read_words(word_rows, first, passages, members, side_words)
    stored, places = kb.vectors_of(known, shortlist.entities)
    fits = group_loops.context_fits(members, shortlist.offsets, places, stored, window, words.vectors)
    slots = group_loops.cut_to_width(members, shortlist.offsets, passages.probabilities, fits)
    by_candidate = shortlist.entities, passages.probabilities, priors_of(passages)
    asked, rows, keys, probabilities, priors = group_loops.by_slot(
        slots, members, *by_candidate, fixed, certainties, known.entities.keys
    )
    nodes = kb.nodes_of(known, rows.ravel()).reshape(rows.shape)
    uses = GroupedUses(
        passages.phrases.mentions[members], contexts.starts[members], nodes, probabilities, priors, window, phrase
    )
    stored, places = kb.vectors_of(known, rows.ravel())
    vectors = vector_loops.unit_vectors(stored, places.reshape(rows.shape), words.dimensions)
    if kb.overrides.references:
        _add_new_vectors(kb, vectors, uses, keys)
    evidence = GraphEvidence(*graph_reader(kb, uses, keys, bounds).evidence(kb.base[HELD_OUT_RULE].articles))
    return MentionGroups(bounds, uses, asked, slots, keys, vectors, evidence)


def graph_reader(kb: KnowledgeBase, uses: GroupedUses, keys: Array, bounds: Array) -> evidence_loops.GraphReader:
    """Returns a reader of the edges among the candidates of each of some groups."""
    if not isinstance(wiki := kb.wiki, ChangedPages):
        return evidence_loops.GraphReader(kb.base[GRAPH], kb.base[ENTITIES].popularity, uses, bounds)
    lists, rows = wiki.attached_for("edges", kb.base[GRAPH].columns(), keys.ravel())
    graph, popularity = Graph.from_columns(lists), wiki.popularity_of(lists["key"])
    return evidence_loops.GraphReader(graph, popularity, uses, bounds, rows.reshape(keys.shape))


def _fixed_entities(passages: Passages) -> tuple[Array, Array]:
    """Returns the row of the entity and the probability of each use that the others cannot change, and otherwise 0.

    Those are the uses that only give evidence, and the ones that a user's corrections decide.
    """
    (aliases, entities), size = passages.batch.known, len(passages.mentions)
    rows, certainties = np.full(size, NIL_ROW), np.zeros(size)
    if len(uses := (passages.batch.mentions.roles[passages.mentions] == EVIDENCE).nonzero()[0]):
        rows[uses] = entities.rows_of(aliases.usual_senses(passages.alias_rows[uses]))
        certainties[uses] = aliases.usual_shares(passages.alias_rows[uses])
    for source, uses, keys, probabilities in passages.claims_by_precedence():
        if source >= FIRST_OF_USERS:
            is_sure = probabilities > 0.5
            rows[uses[is_sure]], certainties[uses[is_sure]] = entities.rows_of(keys[is_sure]), 1
    return rows, certainties


def _add_new_vectors(kb: KnowledgeBase, vectors: Array, uses: GroupedUses, keys: Array) -> None:
    """The vector of an entity that only a mention's examples have is in its override."""
    for use, slot in np.argwhere((uses.entities < 0) & (uses.probabilities > 0)).tolist():
        override = kb.overrides.get(uses.mentions.item(use))
        if override and len(override.vectors) and (row := override.entities.row_of(keys.item(use, slot))) >= 0:
            vectors[use, slot] = vector_loops.unit_vectors(override.vectors, np.array([[row]]), vectors.shape[2])[0, 0]
