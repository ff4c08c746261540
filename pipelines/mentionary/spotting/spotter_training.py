"""The learned spotter's steps of `train-mentions`. They run for a basis that has no spotter yet."""

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, run_offsets, spread
from mentionary.artefacts.basis import Basis
from mentionary.artefacts.builds import Build, numbered
from mentionary.build.executor.stage_steps import Outcome, Step, Steps, read_runs, scratch, step, write_run
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.kb.aliases import dictionary_path
from mentionary.kb.entities import Titles
from mentionary.learning import mlp
from mentionary.linking.snapshot import Snapshot
from mentionary.scoring.ranker_training import MAX_ARTICLES
from mentionary.spotting import proposals, word_statistics
from mentionary.spotting.learned_spotter import proposals_in
from mentionary.spotting.lexicon import linked_path
from mentionary.storage.files import merge_packs, read_pack, write_pack
from mentionary.storage.object_store import exists
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, concatenate, sort_by, take, where
from mentionary.text.analyzer import CASELESS, Tokens
from mentionary.text.phrases import describe

# Without links on phrases that the dictionary lacks, nothing can be learnt about unknown names.
_MIN_UNKNOWN_LINKS = 100
_STEPS = 8000
_CASELESS_SHARE = 3  # one article in so many is also read with its case hidden
# `linked` and `bounded` say whether that part of the spotter learns from the row.
_NO_EXAMPLES: Table = {"features": np.zeros((0, proposals.FEATURES), np.float32)} | {
    name: np.zeros(0, bool) for name in ("is_link", *proposals.Spotter._fields)
}


def prepare_spotter(build: Build, steps: Steps) -> list[Step]:
    """Gives the step that is left, which has one part and can run beside others."""
    basis = Basis(build.basis)
    if exists(basis.spotter_path) and exists(basis.habits_path):
        return []
    partitions = Corpus(build.corpus).partitions
    steps.run("count words", _count_words, build, parts=partitions)
    steps.run("word habits", _summarise, build, partitions, parts=build.buckets)
    steps.run("merge habits", _merge_habits, build)
    steps.run("read held-out spans", _collect_examples, build, parts=partitions)
    return [step("fit spotter", _fit, build, partitions)]


def _count_words(build: Build, partition: int) -> Outcome:
    articles, linked = read_articles(build, partition), read_pack(linked_path(build, partition))
    tokens, pages = articles.tokens, where(articles.pages, articles.pages["is_evidence"])
    links, lengths = np.zeros(len(tokens.codes), np.int32), linked["end"] - linked["start"]
    links[spread(linked["start"], linked["end"])] = np.repeat(np.arange(len(lengths)) + 1, lengths)
    counts = word_statistics.count(tokens, pages["start"], pages["prose_end"], links)
    _count_optional(build, partition, counts, tokens, articles.evidence)
    words = where({"key": tokens.vocabulary[:, CASELESS], "counts": counts}, counts.max(axis=1, initial=0) > 0)
    return Outcome([write_run(build.models, "words", partition, words, "key")])


def _count_optional(build: Build, partition: int, counts: Array, tokens: Tokens, links: Table) -> None:
    letters = np.diff(read_pack(Corpus(build.corpus).tokens_path(partition))["spellings_offsets"])
    links, dictionary = where(links, links["end"] > links["start"]), read_pack(dictionary_path(build))
    links = take(links, np.unique(describe(tokens, links["start"], links["end"]).mentions, return_index=True)[1])
    # A word that starts links, as `Iowa` and `Bush` do, is no mere suffix.
    word_statistics.count_optional(counts, tokens.codes[links["start"]], np.zeros(len(links["start"]), bool))
    links["word"] = tokens.codes[links["end"] - 1]
    links["row"] = find_all(dictionary["key"], describe(tokens, links["start"], links["end"] - 1).mentions)
    links = where(links, (links["row"] >= 0) & (letters[links["word"]] <= word_statistics.SUFFIX_LETTERS))
    usual = dictionary["senses"][dictionary["senses_offsets"][links["row"]]]
    word_statistics.count_optional(counts, links["word"], usual == links["entity"])


def _summarise(build: Build, partitions: int, bucket: int) -> Outcome:
    words = read_runs(build.models, "words", partitions, "key", bucket, build.buckets)
    words = sort_by(words, words["key"])
    firsts = run_offsets(words["key"])[:-1]
    values = word_statistics.summarise(np.add.reduceat(words["counts"], firsts, dtype=np.int64))
    write_pack(
        path := numbered(scratch(build.models), "habits", bucket), {"keys": words["key"][firsts], "values": values}
    )
    return Outcome([path])


def _merge_habits(build: Build) -> Outcome:
    parts = [numbered(scratch(build.models), "habits", bucket) for bucket in range(build.buckets)]
    merge_packs(Basis(build.basis).habits_path, parts)
    return Outcome([])


def _collect_examples(build: Build, partition: int) -> Outcome:
    articles, snapshot = read_articles(build, partition), Snapshot(build, {})
    pages, every_link = articles.pages, read_parquet(Corpus(build.corpus).links_path(partition), skipping="target")
    parts = [_NO_EXAMPLES]
    for page in np.flatnonzero(pages["is_held_out"] & snapshot.basis.is_for_fitting(pages["page_id"], MAX_ARTICLES)):
        first, end = pages["start"][page], pages["prose_end"][page]
        tokens = articles.tokens.part(slice(first, end))[0]
        links = where(every_link, (every_link["page"] == page) & (every_link["end"] <= end))
        links |= {name: links[name] - first for name in ("start", "end")}
        title = Titles(snapshot.analyzer, [pages["title"][page]])
        for ignoring_case in (False, True)[: 1 + (page % _CASELESS_SHARE == 0)]:
            found, _, features = proposals_in(snapshot, tokens, ignoring_case)
            parts.append({"features": features} | _labels(tokens, found, links, title))
    write_pack(path := numbered(scratch(build.models), "spotter-examples", partition), concatenate(parts))
    return Outcome([path])


def _labels(tokens: Tokens, found: proposals.Proposals, links: Table, title: Titles) -> Table:
    """Editors link a phrase once, and never the article's own name, so its other uses count as links too.

    Whether a word of such a phrase stands for it, as a surname does, the article does not tell.
    """
    starts, ends = links["start"], links["end"]
    linked = np.append(describe(tokens, starts, ends).mentions, title.columns()["name"])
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


def _fit(build: Build, partitions: int) -> Outcome:
    parts = [read_pack(numbered(scratch(build.models), "spotter-examples", number)) for number in range(partitions)]
    rows, weights = concatenate(parts), Table()
    if np.sum(rows["is_link"] & (rows["features"][:, proposals.IS_KNOWN] == 0)) >= _MIN_UNKNOWN_LINKS:
        for name in proposals.Spotter._fields:
            own = where(rows, rows[name])
            examples = mlp.Examples(own["features"], np.arange(len(own[name]) + 1), own["is_link"])
            fitted = mlp.fit(examples, mlp.linear_ranker(np.zeros(proposals.FEATURES, np.float32)), _STEPS)
            weights |= {f"{name}.{part}": values for part, values in fitted._asdict().items()}
    write_pack(Basis(build.basis).spotter_path, weights)
    return Outcome([], {"spans that fit the spotter": len(rows["is_link"]) if weights else 0})
