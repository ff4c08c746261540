"""Parts of `train-mentions` that make the word statistics and the spotter's model, for a basis that has none."""

import numpy as np

from mentionary.arrays import Array, lengths_of, offsets_of, run_offsets, spread
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.corpus.articles import MAX_FITTING_ARTICLES, read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.kb.aliases import ALIASES
from mentionary.kb.base_segment import BaseSegment
from mentionary.kb.lexicon import linked_path
from mentionary.kb.title_tokens import TitleTokens
from mentionary.learning import mlp
from mentionary.learning.mlp import MLP
from mentionary.spotting import proposal_features as proposals
from mentionary.spotting import word_statistics
from mentionary.spotting.learned_spotter import SPOTTER_MODEL, SpotterModel, proposals_in
from mentionary.spotting.link_probability import wiki_phrases
from mentionary.storage.layout import numbered
from mentionary.storage.packs import gather_packs, read_pack, write_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, concatenate, sort_by, take, where
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import CASELESS
from mentionary.text.phrases import describe

# Without links on phrases that the alias table lacks, nothing can be learnt about unknown names.
_MIN_UNKNOWN_LINKS = 100
_STEPS = 8000
# `linked` and `bounded` say whether that part of the spotter learns from the row.
_NO_EXAMPLES: Table = {"features": np.zeros((0, proposals.FEATURES), np.float32)} | {
    name: np.zeros(0, bool) for name in ("is_link", *SpotterModel._fields)
}


def count_words(build: Build, partition: int) -> PartResult:
    """Counts how a partition writes and links each word, and sends the counts to the words' buckets."""
    articles, linked = read_articles(build, partition), read_pack(linked_path(build, partition))
    tokens, pages = articles.tokens, where(articles.pages, articles.pages["is_evidence"])
    links, lengths = np.zeros(len(tokens.codes), np.int32), linked["end"] - linked["start"]
    links[spread(linked["start"], linked["end"])] = np.repeat(np.arange(len(lengths)) + 1, lengths)
    counts = word_statistics.count(tokens, pages["start"], pages["prose_end"], links)
    _count_optional(build, partition, counts, tokens, articles.evidence)
    words = where({"key": tokens.vocabulary[:, CASELESS], "counts": counts}, counts.max(axis=1, initial=0) > 0)
    return PartResult([send_rows(build.models, "words", partition, words, "key")])


def _count_optional(build: Build, partition: int, counts: Array, tokens: Tokens, links: Table) -> None:
    letters = lengths_of(read_pack(Corpus(build.corpus).tokens_path(partition))["spellings_offsets"])
    links, aliases = where(links, links["end"] > links["start"]), ALIASES.read(build)
    links = take(links, np.unique(describe(tokens, links["start"], links["end"]).mentions, return_index=True)[1])
    # A word that starts links, as `Iowa` and `Bush` do, is no mere suffix.
    word_statistics.count_optional(counts, tokens.codes[links["start"]], np.zeros(len(links["start"]), bool))
    links["word"] = tokens.codes[links["end"] - 1]
    links["row"] = aliases.rows_of(describe(tokens, links["start"], links["end"] - 1).mentions)
    links = where(links, (links["row"] >= 0) & (letters[links["word"]] <= word_statistics.SUFFIX_LETTERS))
    word_statistics.count_optional(counts, links["word"], aliases.usual_senses(links["row"]) == links["entity"])


def summarise_words(build: Build, partitions: int, bucket: int) -> PartResult:
    """Stores the statistics of one bucket's words."""
    words = receive_rows(build.models, "words", partitions, "key", bucket, build.buckets)
    words = sort_by(words, words["key"])
    firsts = run_offsets(words["key"])[:-1]
    values = word_statistics.summarise(np.add.reduceat(words["counts"], firsts, dtype=np.int64))
    write_pack(
        path := numbered(scratch(build.models), "word statistics", bucket),
        {"keys": words["key"][firsts], "values": values},
    )
    return PartResult([path])


def collect_spotter_examples(build: Build, partition: int) -> PartResult:
    """Stores the proposals of a partition's held-out articles, with their features and labels."""
    articles, base = read_articles(build, partition), Base(build)
    pages, every_link = articles.pages, read_parquet(Corpus(build.corpus).links_path(partition), skipping=["target"])
    parts, is_wanted = [_NO_EXAMPLES], base[HELD_OUT_RULE].is_for_fitting(pages["page_id"], MAX_FITTING_ARTICLES)
    for page in np.flatnonzero(pages["is_held_out"] & is_wanted):
        first, end = pages["start"][page], pages["prose_end"][page]
        tokens = articles.tokens.part(slice(first, end))[0]
        links = where(every_link, (every_link["page"] == page) & (every_link["end"] <= end))
        links |= {name: links[name] - first for name in ("start", "end")}
        title = TitleTokens(base.analyzer, [pages["title"][page]])
        found, _, features = proposals_in(base, tokens, wiki_phrases(BaseSegment(base), tokens))
        parts.append({"features": features} | _labels(tokens, found, links, title))
    write_pack(path := numbered(scratch(build.models), "spotter-examples", partition), concatenate(parts))
    return PartResult([path])


def _labels(tokens: Tokens, found: proposals.Proposals, links: Table, title: TitleTokens) -> Table:
    """Editors link a phrase once, and never the article's own name, so its other uses count as links too.

    Whether a word of such a phrase stands for it, as a surname does, the article does not tell.
    """
    starts, ends = links["start"], links["end"]
    linked = np.append(describe(tokens, starts, ends).mentions, title.names.mentions)
    is_in_link = np.zeros(len(tokens.codes), bool)
    is_in_link[spread(starts, ends)] = True
    is_at_link, is_link = _touches(found, is_in_link), np.isin(found.starts << 32 | found.ends, starts << 32 | ends)
    is_repeat = np.isin(describe(tokens, found.starts, found.ends).mentions, linked) & ~is_at_link
    for row in sorted(np.flatnonzero(is_repeat), key=lambda row: (found.starts[row], -found.ends[row])):
        if not is_in_link[found.starts[row] : found.ends[row]].any():
            is_link[row] = is_in_link[found.starts[row] : found.ends[row]] = True
    words = np.append(tokens.terms[spread(starts, ends)], title.tokens.terms)
    is_short_form = (found.ends - found.starts == 1) & np.isin(tokens.terms[found.starts], words)
    return {"is_link": is_link, "linked": _touches(found, is_in_link) | ~is_short_form, "bounded": is_at_link}


def _touches(found: proposals.Proposals, is_marked: Array) -> Array:
    totals = offsets_of(is_marked)
    return totals[found.ends] > totals[found.starts]


def fit_spotter(build: Build, partitions: int) -> PartResult:
    """Fits and stores the spotter's model. A wiki with too few examples gets an empty file."""
    rows = gather_packs(numbered(scratch(build.models), "spotter-examples", number) for number in range(partitions))
    is_enough = np.sum(rows["is_link"] & (rows["features"][:, proposals.IS_KNOWN] == 0)) >= _MIN_UNKNOWN_LINKS
    weights = (
        SpotterModel(*(_fit(where(rows, rows[name])) for name in SpotterModel._fields)).arrays() if is_enough else {}
    )
    write_pack(SPOTTER_MODEL.path(build), weights)
    return PartResult([], {"spans that fit the spotter": len(rows["is_link"]) if is_enough else 0})


def _fit(rows: Table) -> MLP:
    examples = mlp.Examples(rows["features"], np.arange(len(rows["is_link"]) + 1), rows["is_link"])
    return mlp.fit(examples, mlp.linear_mlp(np.zeros(proposals.FEATURES, np.float32)), _STEPS)
