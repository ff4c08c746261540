"""Parts of `train-mentions` that count how often each known phrase occurs, and how often it is linked."""

import numpy as np

from mentionary.arrays import bucket_slice, sum_runs
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.corpus.articles import read_articles
from mentionary.kb.aliases import ALIASES, BARE_TITLE, REDIRECT, TITLE
from mentionary.kb.lexicon import REACH, extend_reach, linked_path, new_reach
from mentionary.spotting import link_probability
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import where
from mentionary.text.codes import CAPITAL, LOWER, OPENING_THEN_LOWER, SHAPES, SHOUTED

_CHUNK = 1 << 20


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
    link_ends = np.zeros(len(articles.tokens.codes), np.int32)
    link_ends[linked["start"]] = linked["end"]
    keys, reach = ALIASES.read(build).keys, REACH.read(build)
    found = link_probability.sightings(articles.tokens, pages["start"], pages["prose_end"], link_ends, keys, reach)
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
    is_evident = (own.name_kinds & (TITLE | REDIRECT | BARE_TITLE) > 0) | (own.article_counts > 0)
    probabilities = link_probability.estimate(seen, linked, sum_runs(is_evident, own.sense_offsets) > 0, own.lengths)
    probabilities[own.is_possessive] = 0
    in_capitals, in_lower_case = (
        seen[:, CAPITAL] + seen[:, SHOUTED],
        seen[:, LOWER] + seen[:, OPENING_THEN_LOWER],
    )
    part = numbered(scratch(build.models), "link probabilities", bucket)
    write_pack(part, {"chances": link_probability.to_byte(probabilities), "is_proper": in_capitals >= in_lower_case})
    return PartResult([part])
