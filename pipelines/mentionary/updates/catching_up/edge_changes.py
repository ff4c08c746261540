"""Changed pages take back the edges that their old links gave, and add those of the new ones."""

import numpy as np

from mentionary.arrays import NO_ROWS, Array, distinct, find_all, offsets_of, pick, scramble, spread, sum_runs
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.coherence.graph import GRAPH, Graph, reconnect, strongest
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.entities import ENTITIES
from mentionary.linking.presets import preset_of
from mentionary.tables import Table, take
from mentionary.updates.catching_up.contributions import Contribution


def changed_edges(
    wiki: ChangedPages, now: ChangedPages, before: Contribution, after: Contribution, added: Array
) -> Table:
    """Returns the lists that change, by their entities' keys. Each `added` entity has one, though it may be empty."""
    base, reach = wiki.base, preset_of(wiki.base.build).graph_reach
    sides = _differing_parts(before.articles.linked_entities(), after.articles.linked_entities(), reach.window)
    keys = distinct(added, *(side["linked"] for side in sides))
    nodes = np.where(now.has(keys), now.nodes_of(keys), wiki.nodes_of(keys))
    order = np.argsort(nodes)
    places, keys_by_node = np.argsort(order).astype(np.int32), keys[order]
    sides = [side | {"linked": places[find_all(keys, side["linked"])]} for side in sides]
    stored, rows = wiki.attached_for("edges", base[GRAPH].columns(), keys_by_node)
    lists = _lists_at(Graph.from_columns(stored), rows)
    edges = reconnect(lists, nodes[order], now.popularity_of(keys_by_node), sides[0], sides[1], reach.window)
    # Only ties turn on a neighbour's popularity, so the dump's will do.
    of_base = base[ENTITIES].popularity
    entities = now.entities_for(keys)
    caps = pick(reach.caps(entities, base[HELD_OUT_RULE].thrift), entities.rows_of(keys_by_node))
    revised = strongest(edges, caps, pick(of_base, np.where(edges["neighbour"] < len(of_base), edges["neighbour"], -1)))
    is_wanted = now.has(keys_by_node) & ((_digests(revised) != _digests(lists)) | (rows < 0))
    return take({"key": keys_by_node} | revised.columns(), places[is_wanted[places]].astype(np.int64))


def _differing_parts(before: Table, after: Table, window: int) -> list[Table]:
    """Cuts from each article's two lists what they share beyond the window of a difference, since its edges stay."""
    old, new = (
        {int(own[0]): own for own in np.split(side["linked"], side["linked_offsets"][1:-1]) if len(own)}
        for side in (before, after)
    )
    for entity in old.keys() & new.keys():
        one, other = old.pop(entity), new.pop(entity)
        if not np.array_equal(one, other):
            start = max(1, _shared_start(one, other) - window)
            end = max(
                0,
                min(_shared_start(one[::-1], other[::-1]), min(len(one), len(other)) - _shared_start(one, other))
                - window,
            )
            old[entity], new[entity] = (np.append(entity, own[start : len(own) - end]) for own in (one, other))
    return [
        {
            "linked_offsets": offsets_of(list(map(len, side.values()))),
            "linked": np.concatenate([NO_ROWS, *side.values()]),
        }
        for side in (old, new)
    ]


def _shared_start(one: Array, other: Array) -> int:
    size = min(len(one), len(other))
    return int(np.append(one[:size] != other[:size], True).argmax())


def _lists_at(graph: Graph, rows: Array) -> Graph:
    firsts, ends = pick(graph.offsets, rows), np.where(rows >= 0, graph.offsets[rows + 1], 0)
    edges = spread(firsts, ends)
    return Graph(offsets_of(ends - firsts), graph.neighbours[edges], graph.counts[edges])


def _digests(graph: Graph) -> Array:
    return sum_runs(scramble(graph.neighbours.astype(np.int64) << 16 | graph.counts), graph.offsets)
