"""A partition of the corpus is read through the titles, so that each page and link has its entity."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from mentionary.arrays import find_all, pick
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import ARTICLE, DISAMBIGUATION, LOOP, MISSING, TITLES, follow, page_keys, page_place
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, where
from mentionary.text.analyzer import Tokens

# Of the held-out articles, so many fit the spotter, the ranker and the reranker.
MAX_FITTING_ARTICLES = 800


class Articles(NamedTuple):
    """The tokens, pages and links of one partition, and the counts of the links that were dropped."""

    tokens: Tokens
    pages: Table  # also: entity (0 for none), status, qid, is_article, is_held_out, is_evidence
    links: Table  # also: entity, status, article, in_prose. Only those that lead to an entity.
    dropped: Counter[str]

    @property
    def evidence(self) -> Table:
        """The links that may be learnt from."""
        return where(self.links, self.pages["is_evidence"][self.links["page"]])


def read_articles(build: Build, partition: int, with_targets: bool = False) -> Articles:
    """Returns a partition's articles. The links' targets as strings take longer to read than all the rest."""
    corpus = Corpus(build.corpus)
    titles = TITLES.read(build)
    pages = read_parquet(corpus.pages_path(partition), skipping=["categories", "description"])
    links = read_parquet(corpus.links_path(partition), skipping=[] if with_targets else ["target"])
    kept_statuses = [ARTICLE, MISSING] if build.recipe.keeps_missing_targets(corpus.counts) else [ARTICLE]

    rows = find_all(titles["key"], pages["key"])
    is_live = pick(titles["place"], rows, -1) == page_place(partition, np.arange(len(rows)))
    entities, pages["status"] = follow(titles, pages["key"])
    pages["entity"] = np.where(is_live & np.isin(pages["status"], kept_statuses), entities, 0)
    pages["qid"] = pick(titles["qid"], rows)
    has_text = is_live & (pages["redirect_key"] == 0)
    pages["is_article"] = has_text & (pages["status"] == ARTICLE)
    pages["is_held_out"] = pages["is_article"] & HELD_OUT_RULE.read(build).is_held_out(pages["page_id"])
    pages["is_evidence"] = has_text & ~pages["is_held_out"]

    links["entity"], links["status"] = follow(titles, links["target_key"])
    links["article"] = page_keys(pages["page_id"])[links["page"]]
    links["in_prose"] = links["start"] < pages["prose_end"][links["page"]]
    keep, dropped = has_text[links["page"]], Counter[str]()
    for reason, is_bad in {
        "link to a disambiguation page": links["status"] == DISAMBIGUATION,
        "link to a redirect loop": links["status"] == LOOP,
        "link to a missing page": ~np.isin(links["status"], kept_statuses),
        "link outside the prose": ~links["in_prose"] & build.recipe.learns_from_prose_alone,
    }.items():
        dropped[f"dropped: {reason}"] = int(np.sum(keep & is_bad))
        keep &= ~is_bad
    return Articles(corpus.tokens(partition), pages, where(links, keep), dropped)
