"""A partition of the corpus is read through the titles, so that each page and link has its entity."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from mentionary.arrays import find_all, pick, run_offsets, run_starts
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import ARTICLE, DISAMBIGUATION, LOOP, MISSING, TITLES, follow, page_keys, page_place
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, take, where
from mentionary.text.analyzer import Tokens
from mentionary.text.phrases import MAX_MENTION_WORDS

# Of the held-out articles, so many fit the spotter, the ranker and the reranker.
MAX_FITTING_ARTICLES = 800


class Articles(NamedTuple):
    """The tokens, pages and links of one partition, and the counts of the links that were dropped."""

    tokens: Tokens
    pages: Table  # also: entity (0 for none), status, qid, is_article, is_held_out, is_evidence
    links: Table  # also: entity, status, article, in_prose. Only those that lead to an entity.
    every_link: Table
    dropped: Counter[str]

    @property
    def evidence(self) -> Table:
        """The links that may be learnt from."""
        return where(self.links, self.pages["is_evidence"][self.links["page"]])

    @property
    def anchors(self) -> Table:
        """Those of them whose words can be a mention."""
        lengths = self.links["end"] - self.links["start"]
        is_mention = (lengths > 0) & (lengths <= MAX_MENTION_WORDS)
        return where(self.links, self.pages["is_evidence"][self.links["page"]] & is_mention)

    def backlinks(self) -> Table:
        """Returns the `title` that each `article` links or redirects to. What it counts for depends on those titles."""
        pages, links = self.pages, self.every_link
        is_used, redirects = (
            pages["is_evidence"][links["page"]],
            where(pages, pages["is_live"] & (pages["redirect_key"] != 0)),
        )
        titles = np.append(links["target_key"][is_used], redirects["redirect_key"])
        rows = {
            "title": titles,
            "article": np.append(links["article"][is_used], page_keys(redirects["page_id"])),
            "is_redirect": np.arange(len(titles)) >= np.count_nonzero(is_used),
        }
        rows = take(rows, np.argsort(titles, kind="stable"))
        return where(rows, run_starts(rows["title"], rows["article"]))

    def linked_entities(self) -> Table:
        """Returns, for each article that is learnt from, its entity's key and then those it links, once each."""
        is_used = self.pages["is_article"] & self.pages["is_evidence"]
        links, own = where(self.links, is_used[self.links["page"]]), np.flatnonzero(is_used)
        pages, starts = np.append(own, links["page"]), np.append(np.full(len(own), -1), links["start"])
        keys = np.append(self.pages["entity"][own], links["entity"])
        order = np.lexsort((starts, keys, pages))
        firsts = order[run_starts(pages[order], keys[order])]
        firsts = firsts[np.lexsort((starts[firsts], pages[firsts]))]
        return {"linked_offsets": run_offsets(pages[firsts]), "linked": keys[firsts]}


def read_articles(build: Build, partition: int, with_targets: bool = False) -> Articles:
    """Returns a partition's articles. The links' targets as strings take longer to read than all the rest."""
    corpus = Corpus(build.corpus)
    titles = TITLES.read(build)
    pages = read_parquet(corpus.pages_path(partition), skipping=["categories", "description"])
    links = read_parquet(corpus.links_path(partition), skipping=[] if with_targets else ["target"])
    rows = find_all(titles["key"], pages["key"])
    is_live = pick(titles["place"], rows, -1) == page_place(partition, np.arange(len(rows)))
    pages |= {"qid": pick(titles["qid"], rows), "is_live": is_live}
    return articles_of(build, titles, corpus.tokens(partition), pages, links)


def articles_of(build: Build, titles: Table, tokens: Tokens, pages: Table, links: Table) -> Articles:
    """Reads some pages, with `qid` and `is_live`, through a table that has their titles and their links' targets."""
    pages, links, is_live = dict(pages), dict(links), pages["is_live"]
    keeps_missing = build.recipe.keeps_missing_targets(Corpus(build.corpus).counts)
    kept_statuses = [ARTICLE, MISSING] if keeps_missing else [ARTICLE]
    entities, pages["status"] = follow(titles, pages["key"])
    pages["entity"] = np.where(is_live & np.isin(pages["status"], kept_statuses), entities, 0)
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
    return Articles(tokens, pages, where(links, keep), links, dropped)
