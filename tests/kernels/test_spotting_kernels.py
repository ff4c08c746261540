"""Each kernel of spotting agrees with a plain version."""

import numpy as np
import pytest

from mentionary.arrays import narrow, offsets_of, text_keys
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.aliases import ALIASES, SURNAME, AliasTable
from mentionary.kb.lexicon import LINK_PROBABILITIES, REACH, extend_reach, new_reach, wiki_lexicon
from mentionary.reading import case_features as c
from mentionary.reading.case_model import case_evidence
from mentionary.reading.kernels.headline_loops import CaseJudge
from mentionary.spotting import link_probability, word_statistics
from mentionary.spotting.kernels import name_loops, proposal_loops
from mentionary.spotting.learned_spotter import proposals_in
from mentionary.spotting.link_probability import WikiPhrases
from mentionary.spotting.names import Found, are_names
from mentionary.spotting.word_columns import CAPITAL, JOINS_LEFT, JOINS_RIGHT, SEEN
from mentionary.spotting.word_statistics import WORD_STATISTICS, WordStatistics
from mentionary.text import phrases as p
from mentionary.text.codes import (
    ALL_CAPITALS,
    CAPITALISED,
    CASELESS,
    LOWER,
    LOWER_CASE,
    NO_CASE,
    OPEN,
    OPENING,
    SENTENCE,
    SHAPES,
    SHOUTED,
)
from mentionary.text.codes import CAPITAL as CAPITAL_SHAPE
from mentionary.text.word_weights import WordWeights
from support import plain_spotting as plain
from support.random_text import ENGLISH, apart_ranges, random_analysis, random_ranges

SIZE = 200


@pytest.fixture
def analysis(random):
    return random_analysis(random, SIZE)


@pytest.fixture
def base(random, analysis):
    """The artefacts that spotting reads, for some of the text's phrases and for the last days of May."""
    tokens, (starts, ends) = analysis.tokens, random_ranges(random, SIZE, 120, 3)
    dates = p.describe(ENGLISH.analyze("may 27 may 28 29 may").tokens, np.arange(0, 6, 2), np.arange(2, 8, 2))
    phrases, lengths = p.describe(tokens, starts, ends), np.append(ends - starts, [2] * 3).astype(np.uint8)
    keys, firsts = np.unique(np.append(phrases.mentions, dates.mentions), return_index=True)
    extend_reach(reach := new_reach(len(keys)), np.append(phrases.heads, dates.heads)[firsts], lengths[firsts])
    offsets, words = offsets_of(random.integers(1, 4, len(keys))), np.unique(tokens.vocabulary[:, CASELESS])[1:]
    counts, kinds = (
        random.integers(20, size=offsets[-1], dtype=np.int32),
        random.integers(32, size=offsets[-1], dtype=np.uint8),
    )
    probabilities = random.integers(90, size=(len(keys), SHAPES), dtype=np.uint8)
    return {
        ALIASES: AliasTable.empty()._replace(
            keys=keys, sense_offsets=narrow(offsets), article_counts=counts, name_kinds=kinds
        ),
        REACH: reach,
        LINK_PROBABILITIES: {"chances": probabilities, "is_proper": random.random(len(keys)) < 0.5},
        WORD_STATISTICS: WordStatistics(words, (255 * random.random((len(words), SEEN + 1)) ** 2).astype(np.uint8)),
        WORD_WEIGHTS: WordWeights(None, None, np.sort(text_keys(["anna", "bo", "cliff", "dale"]) & 0xFFFFFFFF)),
    }


def test_statistics_are_stored_bytes_or_those_of_an_unseen_word(analysis, base):
    statistics, (codes, _, vocabulary) = base[WORD_STATISTICS], analysis.tokens
    stored = dict(zip(statistics.keys.tolist(), statistics.values, strict=True))
    expected = np.array([stored.get(key, word_statistics._UNSEEN) for key in vocabulary[:, CASELESS].tolist()]) / 255
    np.testing.assert_allclose(statistics.of(vocabulary), expected, rtol=1e-6)
    np.testing.assert_allclose(statistics.of_tokens(analysis.tokens), expected[codes], rtol=1e-6)


def test_every_likely_phrase_is_found(analysis, base):
    lexicon = wiki_lexicon(base)
    known = plain.known_phrases(analysis.tokens, lexicon.keys)
    expected = [
        (*own, row, shape) for own, (row, shape) in sorted(known.items()) if lexicon.probabilities[row, shape] >= 40
    ]
    assert list(zip(*link_probability.likely_phrases(analysis.tokens, lexicon, 40), strict=True)) == expected != []


def test_sightings_and_word_counts_follow_the_links(random, analysis, base):
    tokens, lexicon, page = analysis.tokens, wiki_lexicon(base), (np.array([0]), np.array([SIZE]))
    links, link_ends, numbers = list(zip(*apart_ranges(random, SIZE), strict=True))[::2], *np.zeros((2, SIZE), np.int32)
    for number, (start, end) in enumerate(links, 1):
        link_ends[start], numbers[start:end] = end, number
    seen = {}
    for (start, end), (row, shape) in plain.known_phrases(tokens, lexicon.keys).items():
        if (start, end) in links or not any(first <= start and end <= last for first, last in links):
            seen[row * SHAPES + shape] = seen.get(row * SHAPES + shape) or (start, end) in links
    found = link_probability.sightings(tokens, *page, link_ends, lexicon.keys, lexicon.reach)
    assert sorted(found) == sorted(2 * code + is_linked for code, is_linked in seen.items())
    np.testing.assert_equal(word_statistics.count(tokens, *page, numbers), plain.count_words(tokens, *page, numbers))


def test_proposals_are_known_phrases_and_runs_of_capitals(random, analysis, base):
    tokens, lexicon, statistics = analysis.tokens, wiki_lexicon(base), base[WORD_STATISTICS].of_tokens(analysis.tokens)
    cases, known = tokens.cases, plain.known_phrases(tokens, lexicon.keys)
    goes_on = (tokens.gaps == OPEN) & (
        (cases != LOWER_CASE) | (statistics[:, [JOINS_LEFT, JOINS_RIGHT]].max(axis=1) > 0.02)
    )
    expected = {own for own, (row, shape) in known.items() if lexicon.probabilities[row, shape] >= 30} | {
        (start, end)
        for start in np.flatnonzero(np.isin(cases, (CAPITALISED, ALL_CAPITALS)))
        for end in range(start + 1, min(start + 8, SIZE) + 1)
        if goes_on[start + 1 : end].all() and cases[end - 1] != LOWER_CASE
    }
    found, _, features = proposals_in(
        base, tokens, WikiPhrases(*link_probability.matches(tokens, lexicon), lexicon, base[ALIASES])
    )
    assert list(zip(*found[:3], strict=True)) == [(*own, known.get(own, [-1])[0]) for own in sorted(expected)]
    arguments = (
        found,
        tokens.gaps,
        cases,
        statistics,
        np.isin(tokens.terms, base[WORD_WEIGHTS].given_names),
        lexicon,
        base[ALIASES],
    )
    np.testing.assert_allclose(features, plain.proposal_features(*arguments), atol=1e-6)


def test_each_kind_of_proposal_has_its_floor(random, analysis, base):
    tokens, lexicon, statistics = analysis.tokens, wiki_lexicon(base), base[WORD_STATISTICS].of_tokens(analysis.tokens)
    starts, ends, rows, shapes = found = proposals_in(
        base, tokens, WikiPhrases(*link_probability.matches(tokens, lexicon), lexicon, base[ALIASES])
    )[0]
    first, last, is_long, linked = (
        tokens.cases[starts],
        tokens.cases[ends - 1],
        ends - starts > 1,
        random.random(len(rows)) / 3,
    )
    has_capitals = np.isin(first, (CAPITALISED, ALL_CAPITALS)) & np.isin(last, (CAPITALISED, ALL_CAPITALS))
    is_new = (rows < 0) & ((statistics[starts, SEEN] <= 0.35) | (shapes == OPENING))
    floors = np.select(
        [has_capitals & (is_long | is_new | (last == ALL_CAPITALS)), first != LOWER_CASE], [0.03, 0.25], 0.1
    )
    np.testing.assert_equal(
        proposal_loops.eligible(found, tokens.cases, statistics, linked, linked), linked * (linked >= floors)
    )
    is_usual = (np.maximum(statistics[starts, CAPITAL], statistics[ends - 1, CAPITAL]) > 0.5) & (shapes != LOWER)
    are_proper = (is_usual & ((rows < 0) | lexicon.is_proper[rows])) | (has_capitals & is_long)
    described = proposal_loops.describe_chosen(found, np.arange(len(rows)), tokens.cases, statistics, lexicon.is_proper)
    np.testing.assert_equal(described, (starts, ends, shapes, are_proper))
    is_suffix = (
        (tokens.gaps == OPEN)
        & (tokens.cases != LOWER_CASE)
        & base[WORD_STATISTICS].are_suffixes(tokens, np.arange(SIZE))
    )
    assert proposal_loops.suffix_marks(tokens.gaps, tokens.cases, statistics).tolist() == [*is_suffix, False]


def test_names_are_told_from_other_mentions(random, analysis, base):
    kinds = name_loops.word_kinds(analysis.spellings, analysis.tokens.vocabulary)
    for _ in range(20):
        starts, ends = apart_ranges(random, SIZE)
        probabilities = random.choice([0.5, 1], len(starts))
        found = Found(
            starts,
            ends,
            p.describe(analysis.tokens, starts, ends).shapes.astype(np.int64),
            random.random(len(starts)) < 0.5,
            probabilities,
            None,
        )
        np.testing.assert_equal(are_names(base, analysis, found, kinds), plain.are_names(base, analysis, found))


def test_case_says_nothing_where_the_plain_version_says_so(random):
    for _ in range(200):
        cases = random.choice([LOWER_CASE, CAPITALISED, ALL_CAPITALS, NO_CASE], 40, p=random.dirichlet([1, 2, 1, 0.3]))
        gaps = random.choice([OPEN, SENTENCE], 40, p=[0.85, 0.15]).astype(np.uint8)
        statistics = random.choice([0.01, 0.1, 0.5, 0.99], (40, SEEN + 1)).astype(np.float32)
        gaps[0] = SENTENCE
        np.testing.assert_equal(
            CaseJudge(cases, gaps, statistics).marks(), plain.are_uninformative(cases, gaps, statistics)
        )


def test_the_case_model_sees_each_words_phrases_and_other_uses(analysis, base):
    tokens, lexicon, aliases = analysis.tokens, wiki_lexicon(base), base[ALIASES]
    evidence, statistics = (
        case_evidence(
            base,
            tokens,
            WikiPhrases(*link_probability.matches(tokens, lexicon), lexicon, base[ALIASES]),
            np.zeros(SIZE, np.int64),
        ),
        base[WORD_STATISTICS].of_tokens(tokens),
    )
    x, shares = np.zeros_like(evidence.by_word), statistics[:, CAPITAL].clip(0.004, 0.996)
    x[:, c.IS_THERE], x[:, c.CAPITAL_LOGIT], x[:, c.FIRST_STATISTIC :] = 1, np.log(shares / (1 - shares)), statistics
    x[:, c.IS_GIVEN_NAME], x[:, c.HAS_NO_CASE] = (
        np.isin(tokens.terms, base[WORD_WEIGHTS].given_names),
        tokens.cases == NO_CASE,
    )
    for (start, end), (row, _) in plain.known_phrases(tokens, lexicon.keys).items():
        senses, by_shape = aliases.sense_range(row), lexicon.probabilities[row] / 255
        articles, raised = np.log1p(aliases.article_counts[senses].sum()), np.zeros_like(x)
        if end == start + 1:
            raised[start, [c.AS_CAPITAL, c.AS_LOWER, c.AS_SHOUTED]] = by_shape[[CAPITAL_SHAPE, LOWER, SHOUTED]]
            raised[start, [c.ARTICLES, c.IS_SURNAME]] = articles, (aliases.name_kinds[senses] & SURNAME).any()
        elif lexicon.is_proper[row]:
            raised[start, c.STARTS_NAME] = raised[end - 1, c.ENDS_NAME] = by_shape[CAPITAL_SHAPE]
            raised[start:end, [c.IN_NAME, c.NAME_LENGTH, c.NAME_ARTICLES]] = (
                by_shape[CAPITAL_SHAPE],
                end - start,
                articles,
            )
        else:
            raised[start:end, c.IN_CONCEPT] = by_shape[LOWER]
        if (tokens.gaps[start + 1 : end] == OPEN).all():
            x = np.where(raised > 0, np.maximum(x, raised), x)
    plain.add_other_uses(x, tokens.gaps, np.unique(tokens.vocabulary[tokens.codes, CASELESS], return_inverse=True)[1])
    np.testing.assert_allclose(evidence.by_word, x, atol=1e-5)
    is_open = np.append(tokens.gaps == OPEN, False)[:, None]
    beside = np.roll(x, 1, axis=0) * is_open[:-1], np.roll(x, -1, axis=0) * is_open[1:]
    np.testing.assert_allclose(evidence.features(tokens.gaps, np.arange(SIZE)), np.hstack([x, *beside]), atol=1e-5)
