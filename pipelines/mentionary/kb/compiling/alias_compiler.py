"""The alias table is compiled from the annotations and the names that titles give."""

from collections.abc import Callable, Mapping

import numpy as np

from mentionary.arrays import (
    NO_ROWS,
    Array,
    find_all,
    offsets_of,
    owners,
    pair_keys,
    ranks_in_runs,
    run_offsets,
    run_starts,
    sum_runs,
)
from mentionary.corpus.extension import ORIGINAL
from mentionary.kb.aliases import BARE_TITLE, EXACT, AliasTable
from mentionary.kb.entities import EntityTable
from mentionary.tables import Table, concatenate, sort_by, take, where
from mentionary.text.analyzer import Tokens
from mentionary.text.phrases import MAX_MENTION_WORDS, describe

_MAX_SENSES = 1024
_SENSE_SUMS: dict[str, np.ufunc] = {
    "links": np.add,
    "articles": np.add,
    "is_possessive": np.maximum,
    "names": np.bitwise_or,
}


def name_rows(tokens: Tokens, starts: Array, ends: Array, named: Table, kind: int, keep: Array | bool = True) -> Table:
    """Returns rows which say that some token ranges name each `entity` of a table, in one of the `NAME_KINDS`."""
    keep = keep & (ends > starts) & (ends - starts <= MAX_MENTION_WORDS)
    phrases = describe(tokens, starts[keep], ends[keep])
    return {
        "mention": phrases.mentions,
        **where(named, keep),
        "head": phrases.heads,
        "length": (ends - starts)[keep].astype(np.uint8),
        "names": np.full(len(phrases.heads), kind, np.uint8),
    }


def compile_aliases(annotations: Table, names: Table, entities: EntityTable) -> tuple[AliasTable, int]:
    """Returns the alias table of some mentions, and the number of senses that were cut."""
    senses = _senses(annotations, names)
    return _assembled(senses, _spellings(annotations), entities.popularity[entities.rows_of(senses["entity"])])


def revise_aliases(
    old: AliasTable, lost: Table, gained: Table, names: Table, popularity_of: Callable[[Array], Array]
) -> AliasTable:
    """Returns some mentions' rows once they have lost and gained annotations, at a cost that follows from just those.

    An article's annotations of a mention go and come together. `names` are all that the mentions have now.
    `popularity_of` gives -1 for an entity that has gone. A mention with no sense left has no row.
    """
    rows, form_rows = owners(old.sense_offsets), owners(old.form_offsets)
    had = {"mention": old.keys[rows], "entity": old.senses, "head": old.heads[rows], "length": old.lengths[rows]}
    had |= {"links": old.link_counts, "articles": old.article_counts, "is_possessive": old.is_possessive[rows]}
    had["names"] = np.zeros(len(rows), np.uint8)
    taken_back = _senses(lost, take(names, NO_ROWS))
    taken_back |= {name: -taken_back[name] for name in ("links", "articles")}
    senses = _summed(concatenate([had, taken_back, _senses(gained, names)]), ("mention", "entity"), _SENSE_SUMS)
    popularity = popularity_of(senses["entity"])
    is_kept = ((senses["articles"] > 0) | (senses["names"] > 0)) & (popularity >= 0)

    spelt = {"mention": old.keys[form_rows], "entity": old.senses[old.sense_offsets[form_rows] + old.form_senses]}
    spelt |= {"form": old.forms, "articles": old.form_article_counts}
    unspelt = _spellings(lost)
    spellings = concatenate([spelt, unspelt | {"articles": -unspelt["articles"]}, _spellings(gained)])
    spellings = _summed(spellings, ("mention", "entity", "form"), {"articles": np.add})
    return _assembled(where(senses, is_kept), where(spellings, spellings["articles"] > 0), popularity[is_kept])[0]


def _summed(rows: Table, by: tuple[str, ...], sums: Mapping[str, np.ufunc]) -> Table:
    """No count falls below 0, though a sense that was cut has none to take back from."""
    rows = sort_by(rows, pair_keys(rows["mention"], rows["entity"]), *(rows[name] for name in by[2:]))
    firsts = run_offsets(*(rows[name] for name in by))[:-1]
    return take(rows, firsts) | {name: np.maximum(join.reduceat(rows[name], firsts), 0) for name, join in sums.items()}


def _assembled(senses: Table, spellings: Table, popularity: Array) -> tuple[AliasTable, int]:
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
    return AliasTable.from_columns(columns | _forms(spellings, senses, columns["key"])), int(np.sum(~keep))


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
    rows = sort_by(rows, pair_keys(rows["mention"], rows["entity"]), rows["article"])
    offsets = run_offsets(rows["mention"], rows["entity"])
    is_new_article = run_starts(rows["mention"], rows["entity"], rows["article"]) & (rows["article"] != 0)
    return {name: rows[name][offsets[:-1]] for name in shared} | {
        "links": sum_runs(rows["links"], offsets),
        "articles": sum_runs(is_new_article, offsets),
        "is_possessive": sum_runs(rows["is_possessive"], offsets),
        "names": np.bitwise_or.reduceat(rows["names"], offsets[:-1]),
    }


def _spellings(annotations: Table) -> Table:
    """Returns the number of articles that link each sense of a mention in each form."""
    links = where(annotations, annotations["flag"] == ORIGINAL)
    rows = {name: np.tile(links[name], 2) for name in ("mention", "entity", "article")}
    rows["form"] = np.append(links["form"], links["caseless"])
    rows = sort_by(rows, pair_keys(rows["mention"], rows["entity"]), rows["form"], rows["article"])
    by = rows["mention"], rows["entity"], rows["form"]
    offsets = run_offsets(*by)
    return take(rows, offsets[:-1]) | {"articles": sum_runs(run_starts(*by, rows["article"]), offsets)}


def _forms(spellings: Table, senses: Table, mentions: Array) -> Table:
    pairs = pair_keys(senses["mention"], senses["entity"])
    order = np.argsort(pairs)
    found = find_all(pairs[order], pair_keys(spellings["mention"], spellings["entity"]))
    forms = where(spellings, found >= 0) | {"row": order[found[found >= 0]]}
    forms = sort_by(forms, forms["row"])  # each sense's are in order already
    return {
        "forms_offsets": offsets_of(np.bincount(find_all(mentions, forms["mention"]), minlength=len(mentions))),
        "forms": forms["form"],
        "forms.sense": ranks_in_runs(senses["mention"])[forms["row"]].astype(np.uint16),
        "forms.votes": forms["articles"].astype(np.int32),
    }
