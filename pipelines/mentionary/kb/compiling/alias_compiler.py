"""The alias table is compiled from the annotations and the names that titles give."""

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, ranks_in_runs, run_offsets, run_starts, sum_runs
from mentionary.corpus.extension import ORIGINAL
from mentionary.kb.aliases import BARE_TITLE, EXACT, AliasTable
from mentionary.kb.entities import EntityTable
from mentionary.tables import Table, concatenate, sort_by, take, where
from mentionary.text.analyzer import Tokens
from mentionary.text.phrases import MAX_MENTION_WORDS, describe

_MAX_SENSES = 1024


def name_rows(
    tokens: Tokens, starts: Array, ends: Array, entities: Array, kind: int, keep: Array | bool = True
) -> Table:
    """Returns rows which say that some token ranges name some entities, in one of the `NAME_KINDS`."""
    keep = keep & (ends > starts) & (ends - starts <= MAX_MENTION_WORDS)
    phrases = describe(tokens, starts[keep], ends[keep])
    return {
        "mention": phrases.mentions,
        "entity": entities[keep],
        "head": phrases.heads,
        "length": (ends - starts)[keep].astype(np.uint8),
        "names": np.full(len(phrases.heads), kind, np.uint8),
    }


def compile_aliases(annotations: Table, names: Table, entities: EntityTable) -> tuple[AliasTable, int]:
    """Returns the alias table of some mentions, and the number of senses that were cut."""
    senses = _senses(annotations, names)
    popularity = entities.popularity[entities.rows_of(senses["entity"])]
    is_exact = senses["names"] & EXACT > 0
    senses = sort_by(senses, senses["mention"], -senses["articles"], ~is_exact, -popularity, senses["entity"])
    keep = (ranks_in_runs(senses["mention"]) < _MAX_SENSES) | (senses["names"] & EXACT > 0)
    senses = where(senses, keep)
    offsets = run_offsets(senses["mention"])
    firsts = take(senses, offsets[:-1])
    is_named = sum_runs(senses["names"] & (EXACT | BARE_TITLE), offsets) > 0
    columns = {
        "key": firsts["mention"],
        "head": firsts["head"],
        "length": firsts["length"],
        # "Norway's" is Norway with an ending, though editors link it; "McDonald's" is a name.
        "is_possessive": (sum_runs(senses["is_possessive"], offsets) > 0) & ~is_named,
        "senses_offsets": offsets,
        "senses": senses["entity"],
        "senses.links": senses["links"].astype(np.int32),
        "senses.votes": senses["articles"].astype(np.int32),
        "senses.names": senses["names"],
    }
    columns |= _forms(where(annotations, annotations["flag"] == ORIGINAL), senses, columns["key"])
    return AliasTable.from_columns(columns), int(np.sum(~keep))


def _senses(annotations: Table, names: Table) -> Table:
    shared, used, named = ("mention", "entity", "head", "length"), len(annotations["mention"]), len(names["mention"])
    uses = {name: annotations[name] for name in (*shared, "article", "is_possessive")}
    uses |= {"links": annotations["flag"] == ORIGINAL, "names": np.zeros(used, np.uint8)}
    blank = {
        "article": np.zeros(named, np.int64),
        "is_possessive": np.zeros(named, bool),
        "links": np.zeros(named, bool),
    }
    rows = concatenate([uses, names | blank])
    rows = sort_by(rows, _pair(rows["mention"], rows["entity"]), rows["article"])
    offsets = run_offsets(rows["mention"], rows["entity"])
    is_new_article = run_starts(rows["mention"], rows["entity"], rows["article"]) & (rows["article"] != 0)
    return {name: rows[name][offsets[:-1]] for name in shared} | {
        "links": sum_runs(rows["links"], offsets),
        "articles": sum_runs(is_new_article, offsets),
        "is_possessive": sum_runs(rows["is_possessive"], offsets),
        "names": np.bitwise_or.reduceat(rows["names"], offsets[:-1]),
    }


def _forms(links: Table, senses: Table, mentions: Array) -> Table:
    pairs = _pair(senses["mention"], senses["entity"])
    order = np.argsort(pairs)
    found = find_all(pairs[order], _pair(links["mention"], links["entity"]))
    links, rows = where(links, found >= 0), order[found[found >= 0]]
    forms = {
        "form": np.append(links["form"], links["caseless"]),
        "row": np.tile(rows, 2),
        "article": np.tile(links["article"], 2),
    }
    forms = sort_by(forms, forms["row"], forms["form"], forms["article"])
    offsets = run_offsets(forms["row"], forms["form"])
    articles = sum_runs(run_starts(forms["row"], forms["form"], forms["article"]), offsets)
    rows = forms["row"][offsets[:-1]]
    return {
        "forms_offsets": offsets_of(np.bincount(find_all(mentions, senses["mention"][rows]), minlength=len(mentions))),
        "forms": forms["form"][offsets[:-1]],
        "forms.sense": ranks_in_runs(senses["mention"])[rows].astype(np.uint16),
        "forms.votes": articles.astype(np.int32),
    }


def _pair(mentions: Array, entities: Array) -> Array:
    return mentions ^ (entities >> 1)
