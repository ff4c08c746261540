"""Parts of `train-mentions` that count how often each known phrase occurs, and how often it is linked."""

import numpy as np

from mentionary.arrays import Array, bucket_slice, offsets_of, owners, sum_runs
from mentionary.artefacts.artefact import Artefact
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.corpus.articles import read_articles
from mentionary.kb.aliases import ALIASES, BARE_TITLE, REDIRECT, TITLE, AliasTable
from mentionary.kb.lexicon import REACH, extend_reach, linked_path, new_reach
from mentionary.spotting import link_probability
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table, narrowed, where
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import CAPITAL, LOWER, OPENING_THEN_LOWER, SHAPES, SHOUTED

_CHUNK = 1 << 20
_COUNTS = "shapes.seen", "shapes.linked"
# By alias row, each of a phrase's `shapes`, with the articles in which it is `.seen` and `.linked` so.
# Only catching up reads them.
PHRASE_COUNTS = Artefact("train-mentions", lambda build: build.models / "phrase-counts.pack", read_pack)


def index_phrases(build: Build) -> PartResult:
    """Stores the lexicon's reach."""
    aliases = ALIASES.read(build)
    reach = new_reach(len(aliases.keys))
    for first in range(0, len(aliases.keys), _CHUNK):
        rows = slice(first, first + _CHUNK)
        extend_reach(reach, aliases.heads[rows], aliases.lengths[rows])
    write_pack(REACH.path(build), {"reach": reach})
    return PartResult([REACH.path(build)])


def count_phrases(build: Build, partition: int) -> PartResult:
    """Counts the articles of a partition that hold each phrase in each shape, and those that link it."""
    articles, linked = read_articles(build, partition), read_pack(linked_path(build, partition))
    pages = where(articles.pages, articles.pages["is_evidence"])
    keys, reach = ALIASES.read(build).keys, REACH.read(build)
    found = link_probability.sightings(
        articles.tokens, pages["start"], pages["prose_end"], link_ends_of(linked, articles.tokens), keys, reach
    )
    codes, counts = np.unique(found, return_counts=True)
    rows, shapes = np.divmod(codes >> 1, SHAPES)
    run = {
        "mention": keys[rows],
        "shape": shapes.astype(np.uint8),
        "is_linked": codes & 1 > 0,
        "count": counts.astype(np.int32),
    }
    return PartResult([send_rows(build.models, "sightings", partition, run, "mention")])


def estimate_link_probabilities(build: Build, partitions: int, bucket: int) -> PartResult:
    """Stores the link probabilities of one bucket's phrases."""
    aliases = ALIASES.read(build)
    rows = bucket_slice(aliases.keys, bucket, build.buckets)
    own = aliases.take(np.arange(rows.start, rows.stop))
    run = receive_rows(build.models, "sightings", partitions, "mention", bucket, build.buckets)
    cells, size = own.rows_of(run["mention"]) * SHAPES + run["shape"], len(own.keys) * SHAPES
    seen = np.bincount(cells, run["count"], size).reshape(-1, SHAPES)
    linked = np.bincount(cells, run["count"] * run["is_linked"], size).reshape(-1, SHAPES)
    parts = [numbered(scratch(build.models), name, bucket) for name in ("link probabilities", "phrase counts")]
    write_pack(parts[0], lexicon_rows(own, seen, linked))
    write_pack(parts[1], stored_counts(np.stack([seen, linked])))
    return PartResult(parts)


def stored_counts(counts: Array) -> Table:
    """Returns the columns of `PHRASE_COUNTS`, for an array of (2, phrases, shapes). Most phrases have one shape."""
    is_met: Array = counts.max(axis=0) > 0
    table = {"shapes_offsets": offsets_of(is_met.sum(axis=1)), "shapes": np.nonzero(is_met)[1].astype(np.uint8)}
    return narrowed(table) | {name: own[is_met].astype(np.int32) for name, own in zip(_COUNTS, counts, strict=True)}


def counts_in(table: Table) -> Array:
    """Returns the array that `stored_counts` was given."""
    counts = np.zeros((2, len(table["shapes_offsets"]) - 1, SHAPES), np.int32)
    counts[:, owners(table["shapes_offsets"]), table["shapes"]] = [table[name] for name in _COUNTS]
    return counts


def link_ends_of(linked: Table, tokens: Tokens) -> Array:
    """Returns, at the first token of each linked range, the token after it."""
    link_ends = np.zeros(len(tokens.codes), np.int32)
    link_ends[linked["start"]] = linked["end"]
    return link_ends


def lexicon_rows(aliases: AliasTable, seen: Array, linked: Array) -> Table:
    """Returns the lexicon's stored columns for some phrases, from their counts by shape."""
    is_evident = (aliases.name_kinds & (TITLE | REDIRECT | BARE_TITLE) > 0) | (aliases.article_counts > 0)
    is_name = sum_runs(is_evident, aliases.sense_offsets) > 0
    probabilities = link_probability.estimate(seen, linked, is_name, aliases.lengths)
    probabilities[aliases.is_possessive] = 0
    in_capitals, in_lower_case = seen[:, CAPITAL] + seen[:, SHOUTED], seen[:, LOWER] + seen[:, OPENING_THEN_LOWER]
    return {"chances": link_probability.to_byte(probabilities), "is_proper": in_capitals >= in_lower_case}
