"""Each kernel of scoring agrees with a plain version. The ranker's are in `test_plain_version`."""

from types import SimpleNamespace

import numpy as np
import pytest

from mentionary.arrays import array_digest, offsets_of, pick
from mentionary.build.stages.weak_labels import groups_in
from mentionary.candidates.kernels import candidate_loops
from mentionary.coherence import reranker
from mentionary.coherence.kernels import ending_loops, group_loops
from mentionary.core.batch import KEPT, OUT_OF_CONTEXT, SUPPORTING, SURNAME
from mentionary.core.options import Options
from mentionary.core.passages import Shortlist, passages_of
from mentionary.core.precedence import CATALOGUE
from mentionary.deciding import choice_features as c
from mentionary.deciding.calibration import choice_features
from mentionary.deciding.kernels import word_loops
from mentionary.entity_types.kernels import type_loops
from mentionary.entity_types.type_model import TypeModel, stored_weights, type_logits
from mentionary.kb.aliases import EXACT, AliasTable
from mentionary.kb.base_segment import KnowledgeView
from mentionary.kb.catalogue import name_features as n
from mentionary.kb.catalogue.hierarchy import Hierarchy
from mentionary.kb.entities import ENTITIES
from mentionary.kb.kernels import name_match_loops, vector_loops
from mentionary.kb.vectors import from_bytes, weighted_sums
from mentionary.learning.mlp import products
from mentionary.learning.probabilities import logit, softmax
from mentionary.linking.methods import Methods
from mentionary.ranking.kernels import match_loops
from mentionary.ranking.prior import priors_of
from mentionary.records import Document
from mentionary.spotting.kernels import short_form_loops
from mentionary.text.codes import (
    ALL_CAPITALS,
    CAPITAL,
    CAPITALISED,
    LOWER,
    LOWER_CASE,
    MIN_IDF,
    OPENING,
    SENTENCE,
    SHOUTED,
    SIDE_WORDS,
)
from mentionary.text.contexts import Contexts
from mentionary.text.kernels.token_loops import letters_of
from mentionary.text.phrases import Phrases
from mentionary.text.spans import Spans, capitalised_runs, look_like_people, token_spans
from support import plain_coherence
from support.random_text import (
    ENGLISH,
    apart_ranges,
    as_table,
    profile_of,
    random_analysis,
    random_entities,
    random_idf,
    random_ranges,
)

_NAMES = "Java", "Mercury", "Jaguar", "Oslo", "New York", "volcano", "Zork Oslo", "the band", "Jane Washington"


@pytest.fixture
def batch(biographies, random):
    text = " met ".join(random.choice(_NAMES, 30))
    return biographies.snapshot().run([Document(None, text)], Options("full", "all"))


def one_passage(terms, starts, ends):
    bounds, edges = np.array([0, len(starts)]), np.array([[0], [len(terms)]])
    return SimpleNamespace(contexts=Contexts(terms, None, starts, ends), bounds=bounds, lefts=edges[0], rights=edges[1])


def test_the_rerankers_features(biographies, random, batch):
    methods = Methods(biographies.snapshot().kb)
    batch = methods.retrieving(methods.parts("full")).run(batch)
    ((passages, group),) = groups_in(methods, batch, methods.first_scorers())
    is_filled, scores = group.uses.probabilities > 0, tuple(random.random((2, *group.slots.shape), np.float32))
    both = [module.group_features(methods.kb.base, group) for module in (reranker, plain_coherence)]
    reranker.add_network(both[0], group.uses, scores)
    plain_coherence.add_network(both[1], group.uses, scores)
    np.testing.assert_allclose(both[0][is_filled], both[1][is_filled], atol=1e-4)
    np.testing.assert_equal(group.graph.sizes, is_filled.sum(axis=1))
    np.testing.assert_equal(
        group.graph.popularity, 1 + is_filled * methods.kb.base[ENTITIES].popularity[group.uses.entities]
    )
    np.testing.assert_equal(group.keys[is_filled], passages.shortlist.keys[group.slots[is_filled]])


def test_the_calibrators_features_and_the_priors(batch):
    (aliases, entities), mentions, x = batch.known, batch.mentions, choice_features(batch)
    best, phrases = mentions.best, mentions.forms.spans.phrases
    for span, row in enumerate(best.rows):
        senses = aliases.senses_of(phrases.mentions[span])
        own = next((sense for sense in senses if row >= 0 and sense.entity == entities.keys[row]), None)
        expected = {
            c.BIAS: 1, c.LOGIT: logit(best.probabilities)[span], c.BEST: best.probabilities[span],
            c.RUNNER_UP: best.runners_up[span], c.TOTAL: best.totals[span], c.MENTIONS: min(np.log(len(x)), 4),
            c.CANDIDATES: np.log1p(best.candidate_counts[span]), c.IS_CUT: mentions.forms.is_cut[span],
            c.IS_KNOWN: bool(senses), c.LENGTH: mentions.spans.ends[span] - mentions.spans.starts[span],
            c.IS_LOWER_CASE: phrases.shapes[span] == LOWER, c.IS_SHOUTED: phrases.shapes[span] == SHOUTED,
            c.SAME_SPELLING: pick(entities.name_caseless, best.rows)[span] == phrases.caseless[span],
            c.POPULARITY: np.log1p(pick(entities.popularity, best.rows)[span]), c.SENSES: np.log1p(len(senses)),
            c.HAS_PAGE: row >= 0 and entities.page_ids[row] > 0, c.IS_PERSON: row >= 0 and entities.is_person[row],
            c.ARTICLES: np.log1p(own.articles if own else 0), c.IS_EXACT: bool(own and own.name_kinds & EXACT),
            c.ALL_ARTICLES: np.log1p(sum(sense.articles for sense in senses)),
        }  # fmt: skip
        np.testing.assert_allclose(x[span], [expected[column] for column in range(c.FEATURES)], atol=1e-5)
    (passages,) = passages_of(batch, None)
    offsets, senses = passages.shortlist[:2]
    counts = pick(aliases.article_counts, senses) + np.where(pick(aliases.name_kinds, senses) & EXACT, 0.01, 0.001)
    shares = [each / each.sum() for each in np.split(counts, offsets[1:-1])]
    np.testing.assert_allclose(priors_of(passages), np.concatenate(shares))


def test_words_and_candidates_are_put_in_slots(random):
    rows, (starts, ends) = (
        random.integers(-1, 3, 120) * (random.random(120) < 0.3) - (random.random(120) < 0.8),
        random_ranges(random, 120),
    )
    arguments = np.maximum(rows, -1), starts, ends, 5
    found = group_loops.read_words(arguments[0], 0, one_passage(rows, starts, ends), np.arange(len(starts)), 5)
    np.testing.assert_equal(found, plain_coherence.read_words(*arguments))
    offsets = offsets_of(random.integers(1, 45, 20))
    arguments = offsets, random.integers(1, 9, offsets[-1]) / 8, random.integers(5, size=offsets[-1]) / 1
    np.testing.assert_equal(
        group_loops.cut_to_width(np.arange(20), *arguments), plain_coherence.cut_to_width(*arguments)
    )


def test_candidates_without_a_slot_keep_their_share_of_what_is_left(random):
    old, revised = random.random(5) / 5, np.full(5, -1.0)
    group_loops.put_verdicts(revised, np.array([[1, 0, -1]]), np.array([[0.5, 0.1, 9]]))
    group_loops.share_out(revised, old, np.array([0, 3, 5]))
    np.testing.assert_allclose(revised, [0.1, 0.5, old[2] * 0.4 / (1 - old[:2].sum()), *old[3:]])


def test_vectors_are_summed_and_compared(random):
    stored, words = random.integers(-127, 128, (12, 21), np.int8), random.integers(-127, 128, (9, 21), np.int8)
    words[-1], window, weights = 0, random.integers(-1, 8, (2, 6), np.int32), random.random(12, np.float32)
    sums = weighted_sums(np.array([0, 6, 12]), window.ravel(), weights, words)
    np.testing.assert_allclose(sums, (words[window] / 127 * weights.reshape(2, 6, 1)).sum(axis=1), atol=1e-5)
    units = vector_loops.unit_vectors(stored, np.array([[3, -1]]), 21)
    np.testing.assert_allclose(units, [[from_bytes(stored[3]), np.zeros(21)]], atol=1e-6)
    fits = group_loops.context_fits(np.arange(2), np.array([0, 2, 12]), np.arange(12), stored, window, words)
    np.testing.assert_allclose(fits, [0, 0, *from_bytes(stored[2:]) @ words[window[1]].sum(axis=0) / 127], atol=1e-5)


def test_a_product_rounds_a_row_alike_in_any_batch(random):
    vectors, matrix = random.normal(size=(2, 9, 87)).astype(np.float32)
    found = products(vectors, matrix.T)
    np.testing.assert_allclose(found, vectors @ matrix.T, atol=1e-4)
    np.testing.assert_equal(found, np.concatenate([products(row[None], matrix.T) for row in vectors]))


def test_endings_are_the_rest_of_a_name_and_raise_each_other(random):
    terms = random.integers(1, 3, 60, np.uint32)
    entities, (starts, ends), rows = random_entities(random, terms, 90), random_ranges(random, 60, 30, 2), np.arange(90)
    keys = ending_loops.endings(
        Shortlist(np.arange(0, 91, 3), rows, rows, rows), entities, Contexts(terms, None, starts, ends)
    )
    rests = []
    for row in rows:
        mention, name = (
            terms[starts[row // 3] : ends[row // 3]].tolist(),
            entities.titles[row][: entities.name_lengths[row]],
        )
        goes_on = name[: len(mention)] == mention and len(name) >= len(mention) + 2 and not entities.is_person[row]
        rests.append(tuple(name[len(mention) :]) if goes_on else ())
    assert [[a == b for a in keys] for b in keys] == [[a == b for a in rests] for b in rests]
    assert [key != 0 for key in keys] == list(map(bool, rests))

    before, factor = random.uniform(0.2, 0.5, (3, 2)), 1
    shares, after = before[:, 0] / before.sum(axis=1), before.flatten()
    for _ in range(20):
        uses = 8 * 0.03 + np.sum(factor * shares / (1 + (factor - 1) * shares))
        factor = uses / (3 + 8 - uses) * 0.97 / 0.03
    ending_loops.reweigh(after, np.arange(0, 7, 2), np.arange(3), np.arange(0, 6, 2), np.arange(3), np.array([0, 3]))
    np.testing.assert_allclose(after.reshape(3, 2), before * [factor, 1] / (1 + (factor - 1) * shares[:, None]))


def test_coreference_gets_the_surnames_and_the_people_that_it_needs(random):
    analysis = random_analysis(random, 40)
    tokens, (starts, ends) = analysis.tokens, (bounds[::2].copy() for bounds in apart_ranges(random, 40))
    cases, terms, shapes = tokens.cases, tokens.terms, token_spans(tokens, starts, ends).phrases.shapes
    given, letters = np.unique(terms).astype(np.int64), letters_of(analysis.spellings, tokens.vocabulary)
    finder = short_form_loops.NameFinder(
        SimpleNamespace(analysis=analysis, letters=letters, documents=np.zeros(40, np.int64)), starts, ends
    )
    finder.add_surnames()
    finder.add_people(given)
    is_long, is_taken = (ends - starts > 1) & np.isin(shapes, (CAPITAL, OPENING)), np.zeros(40, bool)
    is_taken[[token for own in zip(starts, ends, strict=True) for token in range(*own)]] = True
    is_repeat = np.isin(tokens.codes, tokens.codes[[*starts[is_long], *ends[is_long] - 1]]) & (cases == CAPITALISED)
    surnames, runs = (
        np.flatnonzero(is_repeat & ~is_taken),
        np.column_stack(capitalised_runs(tokens, cases == CAPITALISED)),
    )
    short_words = tokens.codes[[*(ends - 1)[shapes != LOWER], *surnames]]
    acronyms = {
        analysis.spellings[code]
        for code in tokens.codes[starts[(ends - starts == 1) & (cases[starts] == ALL_CAPITALS)]]
    }
    people = [
        [start, end, SUPPORTING]
        for start, end in runs[look_like_people(tokens, *runs.T, given)].tolist()
        if (start, end) not in zip(starts, ends, strict=True)
        and (
            np.isin(tokens.codes[[start, end - 1]], short_words).any()
            or "".join(analysis.spellings[code][0] for code in tokens.codes[start:end]) in acronyms
        )
    ]
    assert finder.found().T.tolist() == [[token, token + 1, SURNAME] for token in surnames] + people
    idf, longer = random_idf(random) / 3, np.flatnonzero(ends - starts > 1)
    firsts = starts[longer]
    is_small = (idf[terms[firsts] & 255] < MIN_IDF) & (
        (cases[firsts] == LOWER_CASE) | (tokens.gaps[firsts] >= SENTENCE)
    )
    np.testing.assert_equal(
        candidate_loops.led_by_small_words(tokens, starts, ends, as_table(idf, terms)),
        longer[is_small & (cases[firsts + 1] != LOWER_CASE)],
    )


def test_an_ordinary_word_is_taken_back_if_its_context_fits_too_little(random):
    terms, idf = random.integers(256, size=300, dtype=np.uint32), random_idf(random)
    entities, places, uses = random_entities(random, terms[:25]), random.integers(300, size=30), np.arange(30)
    entities.profile_weights //= 3
    before, is_spelt_otherwise = random.random(30) ** 2, random.random(30) < 0.3
    # An entity's name that is spelt as the word, where no link is, shows that the word is spelt otherwise.
    entities.name_caseless, ones, zeros = (
        is_spelt_otherwise.astype(np.uint32),
        np.ones(30, np.uint32),
        np.zeros(30, np.uint8),
    )
    spans = Spans(places, places + 1, Phrases(None, None, ones, ones, zeros + LOWER))
    mentions = SimpleNamespace(
        spans=spans, roles=zeros, is_name=zeros, is_linked=zeros + 1, link_probabilities=before, scores=1 / before
    )
    vars(mentions).update(
        best=SimpleNamespace(answers=uses, deciders=0 * uses + CATALOGUE),
        documents=0 * uses,
        antecedents=0 * uses - 1,
        alias_rows=0 * uses - 1,
    )
    tokens = SimpleNamespace(terms=terms, offsets=np.array([0, 300]))
    reasons = word_loops.reasons_to_drop(
        SimpleNamespace(tokens=tokens, mentions=mentions, known=KnowledgeView(AliasTable.empty(), entities)),
        as_table(idf),
        0,
        terms[:0],
    )
    for use, place in enumerate(places):
        around = [
            term
            for term in terms[max(0, place - SIDE_WORDS) : place + SIDE_WORDS]
            if idf[term] >= MIN_IDF and term != terms[place]
        ]
        fit = (
            sum(idf[term] * profile_of(entities, use).get(term, 0) for term in around)
            / np.linalg.norm(idf[around])
            / 255
        )
        is_not_in_title = terms[place] not in entities.titles[use] and before[use] < 0.5
        needed = 0.08 if is_spelt_otherwise[use] else 0.03 if is_not_in_title else 0.01 if before[use] < 0.15 else 0
        assert reasons[use] == (KEPT if fit >= needed else OUT_OF_CONTEXT)


def test_a_catalogues_names_and_descriptions_are_compared_by_word(random):
    terms, idf, rows = random.integers(12, size=70, dtype=np.uint32), random_idf(random), np.arange(25)
    entities, (starts, ends), idf[:3] = random_entities(random, terms), random_ranges(random, 70), 5
    x, covered = np.zeros((25, n.FEATURES), np.float32), np.zeros((25, 32), np.float32)
    x[:, n.SPELLING] = random.random(25)
    names = SimpleNamespace(words=entities.words, word_offsets=entities.word_offsets.astype(np.int64))
    name_match_loops.compare_words(x, covered, (terms, starts, ends), names, rows, as_table(idf), 5)
    match_loops.add_descriptions(x, np.arange(26), rows, entities, one_passage(terms, starts, ends))
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        query, name = terms[start:end].tolist(), entities.titles[row]
        misspelt = sum(5 * x[row, n.SPELLING] for term in query if term not in name and idf[term] == 5)
        of_query, of_name = (
            misspelt + sum(idf[term] for term in own if term in other) for own, other in ((query, name), (name, query))
        )
        described = {
            term: (weight / 255) ** 2 for term, weight in profile_of(entities, row).items() if term not in query
        }
        near = sum(share for term, share in described.items() if term in terms[max(0, start - 8) : end + 8])
        expected = of_query / idf[query].sum(), min(1, of_name / idf[name].sum()), near, sum(described.values())
        np.testing.assert_allclose(
            x[row, [n.QUERY_SHARE, n.NAME_SHARE, n.DESCRIBED_NEAR, n.DESCRIBED_IN_TEXT]], expected, atol=1e-5
        )


def test_a_catalogues_candidates_get_the_votes_of_their_passages_other_queries(random):
    entities, queries = random_entities(random, np.arange(12, dtype=np.uint32), 9), random.integers(5, size=14)
    by_query, passages = [random.permutation(9)[:size] for size in (3, 0, 1, 4, 2)], np.arange(14) // 8
    rows, offsets = (
        np.concatenate([by_query[each] for each in queries]),
        offsets_of([len(by_query[each]) for each in queries]),
    )
    uses, probabilities = np.arange(14).repeat(np.diff(offsets)), random.random(len(rows)) / 3
    x, order = np.zeros((len(rows), n.FEATURES), np.float32), np.lexsort((queries, passages))
    is_parent = np.tril(random.random((9, 9)) < 0.3, -1)
    family = Hierarchy.of(offsets_of(is_parent.sum(axis=1)), is_parent.nonzero()[1], np.zeros(9, int))
    kin = is_parent * family.closeness + np.diag(is_parent.any(axis=0))
    agreement = match_loops.Agreement(offsets, rows, probabilities, order, queries[order], entities, family)
    agreement.add_to(x, np.array([0, 8, 14]))
    words = np.array(
        [
            [profile_of(entities, row).get(term, 0) / 255 + title.count(term) / len(title) ** 0.5 for term in range(12)]
            for row, title in enumerate(entities.titles)
        ]
    )
    votes = probabilities / [np.sum((passages == passages[use]) & (queries == queries[use])) for use in uses]
    for pair, use in enumerate(uses):
        others = votes * ((passages[uses] == passages[use]) & (queries[uses] != queries[use]))
        expected = min(1, others[rows == rows[pair]].sum()), np.log1p(others @ words[rows] @ words[rows[pair]])
        np.testing.assert_allclose(x[pair, [n.NAMED_ELSEWHERE, n.LIKE_OTHERS]], expected, atol=1e-5)
        assert x[pair, n.KIN] == pytest.approx(np.log1p(others @ kin[rows] @ kin[rows[pair]]), abs=1e-5)


def test_the_type_model_takes_adagrads_steps(random):
    slots, labels, order = (
        random.integers(16, size=(20, 6), dtype=np.int32),
        random.integers(4, size=20, dtype=np.uint8),
        random.permutation(20),
    )
    firsts, priors = random.integers(3, size=20), random.random(4, np.float32)
    (weights, plain), (squares, plain_squares) = np.zeros((2, 16, 4), np.float32), np.full((2, 16, 4), 0.1, np.float32)
    type_loops.descend(weights, squares, priors, slots, labels, order, firsts)
    for use in order:
        errors = softmax(priors + plain[slots[use, firsts[use] :]].sum(axis=0)) - np.eye(4)[labels[use]]
        for slot in filter(None, slots[use, firsts[use] :]):
            plain_squares[slot] += errors**2
            plain[slot] -= 0.12 * errors / np.sqrt(plain_squares[slot])
    np.testing.assert_allclose(weights, plain, atol=1e-5)
    np.testing.assert_allclose(
        type_logits(TypeModel(np.arange(16, dtype=np.uint32), stored_weights(weights)), slots),
        plain[slots].sum(axis=1),
        atol=3e-3,
    )


def test_the_type_models_features_are_those_that_stored_models_were_fitted_on():
    tokens = ENGLISH.analyze(
        "So Dr Anna van Bo met the ELM Group, in 1999. May we go to old New Cliff Dale Park Hill East?"
    ).tokens
    starts, numbers = np.arange(14), np.arange(56).reshape(14, 4) % 13
    arguments = tokens, starts, starts + 1 + starts % 6, numbers, starts % 2 == 0, starts << 58
    assert array_digest(type_loops.features(*arguments) & (1 << 21) - 1) == 1918832547359619834
