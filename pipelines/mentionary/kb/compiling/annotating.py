"""What some articles say of mentions: their links, the repeats of those, and the names that pages give."""

import numpy as np

from mentionary.arrays import Array, offsets_of, run_starts, spread, text_key
from mentionary.corpus import extension as e
from mentionary.corpus.articles import Articles
from mentionary.corpus.kernels.extension_loops import are_in_titles, find_repeats, title_overlaps
from mentionary.corpus.titles import DISAMBIGUATION, page_keys
from mentionary.kb.aliases import BARE_TITLE, LISTED, REDIRECT
from mentionary.kb.compiling.alias_compiler import name_rows
from mentionary.kb.entities import EntityTable
from mentionary.kb.title_tokens import TitleTokens
from mentionary.tables import Table, concatenate, sort_by, take, where
from mentionary.text.analyzer import Analyzer
from mentionary.text.codes import CASELESS, PARAGRAPH
from mentionary.text.phrases import MAX_MENTION_WORDS, describe


def annotate(articles: Articles, entities: EntityTable) -> Table:
    """Returns the annotations of some articles. The entities are at least their own, and those that they link."""
    tokens, evidence = articles.tokens, articles.evidence
    is_linked = np.zeros(len(tokens.codes), bool)
    is_linked[spread(evidence["start"], evidence["end"])] = True
    links = articles.anchors
    originals = {name: links[name] for name in ("page", "entity", "start", "end")}
    originals["flag"] = np.full(len(links["page"]), e.ORIGINAL, np.uint8)
    rows = concatenate([originals, _repeats(articles, originals, is_linked, entities)])
    phrases = describe(tokens, rows["start"], rows["end"])
    ends_in_s = tokens.vocabulary[tokens.codes[rows["end"] - 1], CASELESS] == text_key("s")
    return {
        "mention": phrases.mentions,
        "entity": rows["entity"],
        "article": page_keys(articles.pages["page_id"])[rows["page"]],
        "flag": rows["flag"],
        "start": rows["start"].astype(np.int32),
        "length": (rows["end"] - rows["start"]).astype(np.uint8),
        "form": phrases.forms,
        "caseless": phrases.caseless,
        "head": phrases.heads,
        "is_possessive": ends_in_s & (rows["end"] - rows["start"] > 1),
    }


def linked_ranges(annotations: Table) -> Table:
    """Returns the token ranges that count as linked for the spotter: links, and an article's own name."""
    is_kept = annotations["flag"] != e.FROM_LINK
    return {"start": annotations["start"][is_kept], "end": (annotations["start"] + annotations["length"])[is_kept]}


def _repeats(articles: Articles, links: Table, is_linked: Array, entities: EntityTable) -> Table:
    tokens, pages, terms = articles.tokens, articles.pages, articles.tokens.terms
    own_rows = entities.rows_of(np.where(pages["is_article"], pages["entity"], 0))
    titles = entities.word_offsets, entities.words
    bounds = terms, links["start"], links["end"]
    from_links = {
        "page": links["page"],
        "mention": describe(tokens, links["start"], links["end"]).mentions,
        "entity": links["entity"],
        "first_term": terms[links["start"]],
        "length": links["end"] - links["start"],
        "flag": np.full(len(links["page"]), e.FROM_LINK, np.uint8),
        "overlap": title_overlaps(*bounds, *titles, entities.rows_of(links["entity"])),
    }
    from_links = where(from_links, ~are_in_titles(*bounds, *titles, entities.name_lengths, own_rows[links["page"]]))
    own = np.flatnonzero(pages["is_article"] & pages["is_evidence"])
    own = own[np.isin(entities.name_lengths[own_rows[own]], range(1, MAX_MENTION_WORDS + 1))]
    from_titles = {
        "page": own,
        "mention": entities.name_keys[own_rows[own]],
        "entity": pages["entity"][own],
        "first_term": entities.words[entities.word_offsets[own_rows[own]]],
        "length": entities.name_lengths[own_rows[own]],
        "flag": np.full(len(own), e.FROM_TITLE, np.uint8),
        "overlap": np.full(len(own), np.inf),
    }
    pairs = concatenate([from_links, from_titles])
    pairs = sort_by(pairs, pairs["page"], pairs["mention"], -pairs["overlap"])
    pairs = where(pairs, run_starts(pairs["page"], pairs["mention"]))
    offsets = offsets_of(np.bincount(pairs["page"], minlength=len(own_rows)))
    wanted = e.Pairs(offsets, pairs["mention"], pairs["first_term"], pairs["length"])
    starts, rows = find_repeats(tokens, pages["start"], pages["prose_end"], is_linked, wanted)
    found = take(pairs, rows)
    return found | {"start": starts, "end": starts + found["length"]}


def page_names(analyzer: Analyzer, articles: Articles) -> Table:
    """The titles of redirects name their targets, and that of a disambiguation page names its entries."""
    pages, links = articles.pages, articles.anchors
    redirects = where(pages, (pages["redirect_key"] != 0) & (pages["entity"] != 0))
    titles = TitleTokens(analyzer, redirects["title"].tolist())
    is_qualified = titles.name_ends < titles.ends
    opens_line = ~links["in_prose"] & (articles.tokens.gaps[links["start"]] >= PARAGRAPH)
    entries = where(links, opens_line & (pages["status"][links["page"]] == DISAMBIGUATION))
    listings = TitleTokens(analyzer, pages["title"][entries["page"]].tolist())
    of_redirects = {"entity": redirects["entity"], "article": page_keys(redirects["page_id"])}
    of_entries = {name: entries[name] for name in of_redirects}
    return concatenate(
        [
            name_rows(titles.tokens, titles.starts, titles.ends, of_redirects, REDIRECT),
            name_rows(titles.tokens, titles.starts, titles.name_ends, of_redirects, BARE_TITLE, is_qualified),
            name_rows(listings.tokens, listings.starts, listings.name_ends, of_entries, LISTED),
        ]
    )
