"""The spotter's steps of `train-mentions`: how often each known phrase occurs, and how often it is linked."""

import numpy as np

from mentionary.arrays import bucket_slice, find_all, sum_runs
from mentionary.artefacts.builds import Build, numbered
from mentionary.build.executor.stage_steps import Outcome, read_runs, scratch, write_run
from mentionary.corpus.articles import read_articles
from mentionary.kb import aliases as d
from mentionary.spotting import link_probability
from mentionary.spotting.lexicon import chances_path, linked_path, reach_path
from mentionary.storage.files import merge_packs, read_pack, write_pack
from mentionary.tables import take, where
from mentionary.text import phrases as p

_CHUNK = 1 << 20


def index_phrases(build: Build) -> Outcome:
    dictionary = read_pack(d.dictionary_path(build))
    reach = link_probability.new_reach(len(dictionary["key"]))
    for first in range(0, len(dictionary["key"]), _CHUNK):
        rows = slice(first, first + _CHUNK)
        link_probability.extend_reach(reach, dictionary["head"][rows], dictionary["length"][rows])
    write_pack(reach_path(build), {"reach": reach})
    return Outcome([reach_path(build)])


def count_phrases(build: Build, partition: int) -> Outcome:
    articles, linked = read_articles(build, partition), read_pack(linked_path(build, partition))
    pages = where(articles.pages, articles.pages["is_evidence"])
    link_ends = np.zeros(len(articles.tokens.codes), np.int32)
    link_ends[linked["start"]] = linked["end"]
    keys, reach = read_pack(d.dictionary_path(build))["key"], read_pack(reach_path(build))["reach"]
    found = link_probability.sightings(articles.tokens, pages["start"], pages["prose_end"], link_ends, keys, reach)
    codes, counts = np.unique(found, return_counts=True)
    rows, shapes = np.divmod(codes >> 1, p.SHAPES)
    run = {
        "mention": keys[rows],
        "shape": shapes.astype(np.uint8),
        "is_linked": codes & 1 > 0,
        "count": counts.astype(np.int32),
    }
    return Outcome([write_run(build.models, "sightings", partition, run, "mention")])


def estimate_chances(build: Build, partitions: int, bucket: int) -> Outcome:
    dictionary = read_pack(d.dictionary_path(build))
    rows = bucket_slice(dictionary["key"], bucket, build.buckets)
    entries = take(dictionary, np.arange(rows.start, rows.stop))
    run = read_runs(build.models, "sightings", partitions, "mention", bucket, build.buckets)
    cells, size = find_all(entries["key"], run["mention"]) * p.SHAPES + run["shape"], len(entries["key"]) * p.SHAPES
    seen = np.bincount(cells, run["count"], size).reshape(-1, p.SHAPES)
    linked = np.bincount(cells, run["count"] * run["is_linked"], size).reshape(-1, p.SHAPES)
    is_evident = (entries["senses.names"] & (d.TITLE | d.REDIRECT | d.BARE_TITLE) > 0) | (entries["senses.votes"] > 0)
    chances = link_probability.estimate(
        seen, linked, sum_runs(is_evident, entries["senses_offsets"]) > 0, entries["length"]
    )
    chances[entries["is_possessive"]] = 0
    in_capitals, in_lower_case = (
        seen[:, p.CAPITAL] + seen[:, p.SHOUTED],
        seen[:, p.LOWER] + seen[:, p.OPENING_THEN_LOWER],
    )
    part = numbered(scratch(build.models), "chances", bucket)
    write_pack(part, {"chances": link_probability.to_byte(chances), "is_proper": in_capitals >= in_lower_case})
    return Outcome([part])


def merge_chances(build: Build) -> Outcome:
    merge_packs(
        chances_path(build), [numbered(scratch(build.models), "chances", bucket) for bucket in range(build.buckets)]
    )
    return Outcome([chances_path(build)])
