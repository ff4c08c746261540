"""One partition of the corpus, seen through the titles: each page and link with the entity that it stands for."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from mentionary.arrays import find_all, pick, scramble
from mentionary.artefacts.basis import Basis
from mentionary.artefacts.builds import Build
from mentionary.corpus import titles as t
from mentionary.corpus.partitions import Corpus
from mentionary.storage.files import read_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, where
from mentionary.text.analyzer import Tokens


class Articles(NamedTuple):
    tokens: Tokens
    pages: Table  # also: entity (0 for none), status, qid, is_article, is_held_out, is_evidence
    links: Table  # also: entity, status, article, in_prose. Only those that lead to an entity.
    dropped: Counter[str]

    @property
    def evidence(self) -> Table:
        """The links that may be learnt from."""
        return where(self.links, self.pages["is_evidence"][self.links["page"]])


def read_articles(build: Build, partition: int, with_targets: bool = False) -> Articles:
    """The links' targets as strings take longer to read than all the rest."""
    corpus = Corpus(build.corpus)
    titles = read_pack(corpus.titles_path)
    pages = read_parquet(corpus.pages_path(partition))
    links = read_parquet(corpus.links_path(partition), skipping=None if with_targets else "target")
    kept_statuses = [t.ARTICLE, t.MISSING] if build.recipe.keep_missing_targets else [t.ARTICLE]

    rows = find_all(titles["key"], pages["key"])
    is_live = pick(titles["place"], rows, -1) == t.page_place(partition, np.arange(len(rows)))
    entities, pages["status"] = t.follow(titles, pages["key"])
    pages["entity"] = np.where(is_live & np.isin(pages["status"], kept_statuses), entities, 0)
    pages["qid"] = pick(titles["qid"], rows)
    has_text = is_live & (pages["redirect_key"] == 0)
    pages["is_article"] = has_text & (pages["status"] == t.ARTICLE)
    pages["is_held_out"] = pages["is_article"] & Basis(build.basis).is_held_out(pages["page_id"])
    pages["is_evidence"] = has_text & ~pages["is_held_out"]

    links["entity"], links["status"] = t.follow(titles, links["target_key"])
    links["article"] = scramble(pages["page_id"])[links["page"]]
    links["in_prose"] = links["start"] < pages["prose_end"][links["page"]]
    keep, dropped = has_text[links["page"]], Counter[str]()
    for reason, is_bad in {
        "link to a disambiguation page": links["status"] == t.DISAMBIGUATION,
        "link to a redirect loop": links["status"] == t.LOOP,
        "link to a missing page": ~np.isin(links["status"], kept_statuses),
        "link outside the prose": ~links["in_prose"] & (build.recipe.preset == "paper"),
    }.items():
        dropped[f"dropped: {reason}"] = int(np.sum(keep & is_bad))
        keep &= ~is_bad
    return Articles(corpus.tokens(partition), pages, where(links, keep), dropped)
