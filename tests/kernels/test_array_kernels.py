"""Each kernel on arrays and tokens agrees with a plain version."""

from collections import Counter
from itertools import accumulate, pairwise

import numpy as np
import pytest

from mentionary.arrays import KEY_MASK, find, find_all, offsets_of, owners, spread, text_key, text_keys
from mentionary.corpus.extension import Pairs
from mentionary.corpus.kernels import extension_loops
from mentionary.kb import profiles
from mentionary.kb.entities import PROFILE_WORDS
from mentionary.learning.kernels import adam_loops
from mentionary.learning.probabilities import sigmoid, softmax_or_none
from mentionary.paper.validation_sets import scrambled
from mentionary.tables import string_column, strings_of
from mentionary.text import phrases as p
from mentionary.text.codes import (
    CAPITALISED,
    MAX_SIDE_WORDS,
    MIN_IDF,
    MULTIPLIER,
    OPEN,
    SECTION,
    SENTENCE,
    SIDE_WORDS,
    WORD,
)
from mentionary.text.contexts import Contexts, cut_out, windows
from mentionary.text.spans import look_like_people
from mentionary.text.term_tables import number_terms
from mentionary.text.word_weights import count_articles
from support.random_text import ENGLISH, as_table, random_analysis, random_entities, random_idf, random_ranges


def test_keys_are_found_however_they_are_spread(random):
    for kind, top in (np.int64, KEY_MASK), (np.int64, 300), (np.uint32, 2**32):
        for size in 0, 1, 2, 400:
            keys = np.unique((random.random(size) ** random.choice([1, 9]) * top * 0.99).astype(kind))
            wanted = [*keys.tolist(), *(keys + 1).tolist(), 0, top]
            rows = [keys.tolist().index(key) if key in keys.tolist() else -1 for key in wanted]
            assert find_all(keys, np.array(wanted)).tolist() == rows
            assert [find(keys.astype(np.int64), key) for key in wanted] == rows


def test_ragged_arrays(random):
    lengths, starts = random.integers(4, size=20), random.integers(50, size=20)
    assert owners(offsets_of(lengths)).tolist() == [row for row, length in enumerate(lengths) for _ in range(length)]
    assert spread(starts, starts + lengths).tolist() == [
        n for a, b in zip(starts, lengths, strict=True) for n in range(a, a + b)
    ]
    with pytest.raises(ValueError, match="ends before it starts"):
        spread(starts + 1, starts)
    texts = ["é東😀a"[:length] for length in lengths]
    assert strings_of(string_column("text", texts), "text") == texts
    assert text_keys([*texts, "\ud800"]).tolist() == list(map(text_key, [*texts, "\ud800"]))


def test_probabilities_and_adam(random):
    logits, offsets = random.normal(0, 30, 30), offsets_of([0, 1, 9, 20])
    powers = np.exp(np.minimum(logits, 50))
    plain = np.concatenate([powers[a:b] / (1 + powers[a:b].sum()) for a, b in pairwise(offsets)])
    np.testing.assert_allclose(softmax_or_none(logits, offsets), plain)
    np.testing.assert_allclose(sigmoid(logits), 1 / (1 + np.exp(-logits.clip(-50, 50))))

    weights, gradient, mean, square = random.random((4, 30), np.float32)
    slope, moments = gradient + 0.5 * weights, np.stack([mean, square])
    expected = weights - 0.1 * (0.9 * mean + 0.1 * slope) / (np.sqrt(0.99 * square + 0.01 * slope**2) + 1e-6)
    adam_loops.step(weights, moments, gradient, 0.5, 0.1)
    np.testing.assert_allclose(weights, expected, atol=1e-6)


def test_words_and_terms_are_numbered_in_order_of_appearance(random):
    words = [f"w{number}" for number in random.integers(30_000, size=40_000)]  # the table has to grow twice
    analysis, numbers = ENGLISH.analyze(" ".join(words)), {word: code for code, word in enumerate(dict.fromkeys(words))}
    assert (analysis.spellings, analysis.tokens.codes.tolist()) == (list(numbers), [numbers[word] for word in words])
    terms = analysis.tokens.terms.tolist()
    assert terms == [text_key(word) & 0xFFFFFFFF for word in words]
    places, distinct = number_terms(analysis.tokens.terms)
    assert (distinct.tolist(), distinct[places].tolist()) == (list(dict.fromkeys(terms)), terms)


def test_words_are_counted_by_article(random):
    terms, (starts, ends) = random.integers(9, size=60), random_ranges(random, 60, longest=12)
    articles = [terms[start:end].tolist() for start, end in zip(starts, ends, strict=True)]
    in_articles, in_all = count_articles(terms, starts, ends, 9)
    assert in_articles.tolist() == [sum(term in article for article in articles) for term in range(9)]
    assert in_all.tolist() == [sum(article.count(term) for article in articles) for term in range(9)]


def test_people_look_like_two_or_three_capitalised_words_after_a_given_name(random):
    tokens, given = random_analysis(random, 900).tokens, np.sort(text_keys(["anna", "bo", "cliff"]) & 0xFFFFFFFF)
    starts, ends = random_ranges(random, 900, 900)
    plain = [
        b - a in (2, 3)
        and set(tokens.cases[a:b]) == {CAPITALISED}
        and set(tokens.gaps[a + 1 : b]) == {OPEN}
        and tokens.terms[a] in given
        for a, b in zip(starts, ends, strict=True)
    ]
    assert (look_like_people(tokens, starts, ends, given).tolist(), any(plain)) == (plain, True)


def random_contexts(random, size=900, distinct=200):
    gaps = random.choice([OPEN, SENTENCE, SECTION], size, p=[0.985, 0.012, 0.003]).astype(np.uint8)
    return Contexts(random.integers(distinct, size=size, dtype=np.uint32), gaps, *random_ranges(random, size))


def test_contexts_are_cut_out_up_to_a_sentences_end(random):
    terms, gaps, starts, ends = contexts = random_contexts(random)
    copies = cut_out(contexts, 20)

    def stops(place, distance):
        return (
            place in (0, len(gaps))
            or distance == MAX_SIDE_WORDS
            or gaps[place] == SECTION
            or (gaps[place] >= SENTENCE and distance > 20)
        )

    for use, (start, end) in enumerate(zip(starts, ends, strict=True)):
        left = next(place for place in range(start, -1, -1) if stops(place, start - place))
        right = next(place for place in range(end, len(gaps) + 1) if stops(place, place - end))
        own = slice(copies.starts[use] - start + left, copies.ends[use] - end + right)
        assert copies.terms[own].tolist() == terms[left:right].tolist()
        assert copies.gaps[own].tolist() == [SECTION, *gaps[left + 1 : right]]


def test_scrambling_draws_what_numpy_would(random):
    contexts, pool, draws = random_contexts(random), list(range(1000, 1100)), np.random.RandomState(7)

    def drawn(words, count):
        for place in range(min(count, len(words))):
            other = draws.randint(place, len(words))
            words[place], words[other] = words[other], words[place]
        return words[:count]

    ours, plain, terms = scrambled(contexts, "B", np.array(pool, np.uint32), 7), [], contexts.terms.tolist()
    for start, end, left, right in zip(*contexts[2:], *windows(*contexts[1:], SIDE_WORDS), strict=True):
        own = terms[left:start] + terms[end:right]
        words = drawn(own, round(0.8 * len(own))) + drawn(pool, round(0.2 * len(own)))
        words = drawn(words, len(words))
        plain += words[: len(words) // 2] + terms[start:end] + words[len(words) // 2 :]
    assert ours.terms.tolist() == plain


def test_a_profile_keeps_the_heaviest_words(random):
    contexts, idf, is_page, offsets = (
        random_contexts(random),
        2 * random_idf(random),
        random.random(25) < 0.3,
        [0, 0, 1, 4, 25],
    )
    bounds, terms, weights = profiles.summarise(contexts, is_page, np.array(offsets), as_table(idf))
    lefts, rights = windows(*contexts[1:], profiles.LINK_SIDE_WORDS)
    for entity, uses in enumerate(pairwise(offsets)):
        sums = Counter()
        for use in range(*uses):
            for token in range(lefts[use], rights[use]):
                if idf[contexts.terms[token]] >= MIN_IDF and (
                    is_page[use] or not contexts.starts[use] <= token < contexts.ends[use]
                ):
                    sums[contexts.terms[token]] += (3 if is_page[use] else 1) / (rights[use] - lefts[use] + 10) ** 0.5
        kept = dict(
            Counter({term: total**0.75 * min(float(idf[term]), 7) for term, total in sums.items()}).most_common(
                PROFILE_WORDS
            )
        )
        norm, own = np.linalg.norm(list(kept.values())), slice(bounds[entity], bounds[entity + 1])
        assert dict(zip(terms[own], weights[own], strict=True)) == {
            term: round(255 * value / norm) for term, value in kept.items()
        }
    assert bounds[-1] - bounds[-2] == PROFILE_WORDS


def test_links_are_compared_with_titles(random):
    terms = random.integers(4, size=80, dtype=np.uint32)
    entities, (starts, ends), rows = (
        random_entities(random, terms),
        random_ranges(random, 80, longest=2),
        random.integers(30, size=25),
    )
    arguments = terms, starts, ends, entities.word_offsets, entities.words
    overlaps, are_in = (
        extension_loops.title_overlaps(*arguments, rows),
        extension_loops.are_in_titles(*arguments, entities.name_lengths, rows),
    )
    for link, row in enumerate(rows):
        words, title = terms[starts[link] : ends[link]].tolist(), entities.titles[row]
        shared, name = sum(word in title for word in words), title[: entities.name_lengths[row]]
        assert overlaps[link] == shared / max(1, len(words) + len(title) - shared)
        assert are_in[link] == any(name[at : at + len(words)] == words for at in range(len(name)))


def test_repeats_are_leftmost_and_longest(random):
    tokens, is_linked = random_analysis(random, 400).tokens, random.random(400) < 0.1
    starts, ends = random_ranges(random, 400, 12, 2)
    mentions, firsts = np.unique(p.describe(tokens, starts, ends).mentions, return_index=True)
    pairs = Pairs(np.array([0, len(firsts)]), mentions, tokens.terms[starts[firsts]], (ends - starts)[firsts])
    plain, start, words = [], 0, tokens.vocabulary[tokens.codes, WORD].tolist()
    while start < 400:
        keys = list(accumulate(words[start : start + 2], lambda key, word: (key * MULTIPLIER + word) & KEY_MASK))
        lengths = [
            length
            for length, key in enumerate(keys, 1)
            if key in mentions.tolist()
            and not is_linked[start : start + length].any()
            and (tokens.gaps[start + 1 : start + length] < SENTENCE).all()
        ]
        plain += [(start, mentions.tolist().index(keys[max(lengths) - 1]))] if lengths else []
        start += max(lengths, default=1)
    assert (
        list(zip(*extension_loops.find_repeats(tokens, np.array([0]), np.array([400]), is_linked, pairs), strict=True))
        == plain
        != []
    )
