"""`local` on given spans, in plain Python: context_features, the mention's model, the features and the ranker.

It shares the tokeniser and the stored tables. It has no search for unknown phrases, and no coreference.
"""

import struct
from bisect import bisect_left
from collections import Counter
from math import exp, log, log1p, sqrt

import numpy as np

from mentionary.kb.aliases import ALIASES, EXACT
from mentionary.kb.entities import ENTITIES
from mentionary.mention_models.shards import stored_model
from mentionary.ranking import ranker_features as f
from mentionary.ranking.ranker import RANKER
from mentionary.tables import items_of, string_at
from mentionary.text.codes import CAPITAL, FREE, LOWER, LOWER_THEN_CAPITAL, OPENING, SECTION, SENTENCE, SHOUTED
from mentionary.text.spans import given_spans


class PlainLinker:
    def __init__(self, kb):
        terms, weights = kb.words.idf[:, 0], kb.words.idf[:, 1].view(np.float32)
        self.kb, self.idfs = kb, dict(zip(terms.tolist(), weights.tolist(), strict=True))
        self.alias_columns, self.entity_columns = (table.columns() for table in (kb.base[ALIASES], kb.base[ENTITIES]))
        self.mentions, self.entities = (table.keys.tolist() for table in (kb.base[ALIASES], kb.base[ENTITIES]))
        direct, hidden, output = kb.base[RANKER]
        self.direct, self.units = direct.tolist(), list(zip(hidden.T.tolist(), output.tolist(), strict=True))

    def probabilities(self, text, offsets):
        """For each span, the probability of each title. The text is one passage."""
        analysis = self.kb.analyzer.analyze(text)
        spans = given_spans(self.kb.analyzer, analysis, offsets)
        terms, gaps = analysis.tokens.terms.tolist(), analysis.tokens.gaps.tolist()
        bag = _unit({t: sqrt(count) * self.idf(t) for t, count in Counter(terms).items() if self.idf(t) >= 0.7})
        columns = spans.starts, spans.ends, *spans.phrases
        return [self.rank(terms, gaps, bag, *span) for span in zip(*(each.tolist() for each in columns), strict=True)]

    def idf(self, term):
        return self.idfs.get(term, self.idfs[FREE])

    def rank(self, terms, gaps, bag, start, end, mention, _, form, caseless, shape):
        entry = bisect_left(self.mentions, mention)
        if self.mentions[entry : entry + 1] != [mention]:
            return {}
        context_features, near = self.context_features(terms, gaps, start, end)
        modelled = self.model_probabilities(mention, [(form, 1), (caseless, 1), *context_features, *near.items()])
        rows = {}
        for key, x in self.counts(entry, modelled, near, form, caseless).items():
            entity = bisect_left(self.entities, key)
            x |= self.likeness(entity, terms[start:end], caseless, shape, near, bag)
            rows[string_at(self.entity_columns, "title", entity)] = x | {f.TEXT_LENGTH: log(min(len(terms), 1000))}
        for cosine, gap in (f.NEAR_COSINE, f.NEAR_GAP), (f.TEXT_COSINE, f.TEXT_GAP):
            for x in rows.values():
                x[gap] = x[cosine] - max(other[cosine] for other in rows.values())
        powers = {title: exp(self.logit(x)) for title, x in rows.items()}
        return {title: power / (1 + sum(powers.values())) for title, power in powers.items()}

    def context_features(self, terms, gaps, start, end):
        (left, right), (opening, closing) = _window(gaps, start, end, 50), _window(gaps, start, end, -1)
        neighbours, squares = [], Counter()
        for token, salt in (start - 1, 0x9E3779B1), (end, 0x85EBCA77):
            is_there = opening <= token < closing
            neighbours.append(
                (terms[token] ^ salt, 0.3 + 0.15 * min(self.idf(terms[token]), 5)) if is_there else (salt, 0.3)
            )
        for token in [*range(left, start), *range(end, right)]:
            if self.idf(terms[token]) >= 0.7:
                nearness = 1 + 4 / (4 + max(start - 1 - token, token - end))
                squares[terms[token]] += (nearness * (1 if opening <= token < closing else 0.6)) ** 2
        return neighbours, _unit({term: sqrt(square) * self.idf(term) for term, square in squares.items()})

    def model_probabilities(self, mention, context_features):
        if not (words := stored_model(self.kb, mention).tolist()):
            return {}
        senses, size, values = words[1], words[2], Counter()
        keys = [words[3 + 2 * sense] | words[4 + 2 * sense] << 32 for sense in range(senses)]
        scores, first = [_float(word) for word in words[3 + 2 * senses : 3 + 3 * senses]], 3 + 3 * senses
        for term, value in context_features:
            values[term] += value
        for term, packed in zip(words[first : first + size], words[first + size :], strict=True):
            if term in values:
                scores[packed % 4096] += values[term] * _float(packed - packed % 4096)
        powers = [exp(score - max(scores)) for score in scores]
        return {key: power / sum(powers) for key, power in zip(keys, powers, strict=True)}

    def counts(self, entry, modelled, near, form, caseless):
        def column(name):
            return items_of(self.alias_columns, name, entry).tolist()

        keys, links, articles, names = map(column, ("senses", "senses.links", "senses.votes", "senses.names"))
        spellings = list(zip(*map(column, ("forms", "forms.sense", "forms.votes")), strict=True))
        listed = range(min(len(keys), sum(map(bool, articles)) + 16))
        senses, rows = [sense for sense in listed if sense < 32 or names[sense] & EXACT][:64], {}
        if len(senses) < len(keys):
            shares = self.shares_by_context(keys, articles, near)
            rare = [sense for sense in sorted(shares, key=shares.get, reverse=True) if sense not in senses][:4]
            modelled = modelled | {keys[sense]: shares[sense] for sense in rare}
            senses += rare
        for sense in senses:
            share = (articles[sense] + 0.2) / (sum(articles) + 0.2 * len(senses))
            probability = modelled.get(keys[sense], share)
            x = {
                f.BIAS: 1,
                f.HAS_MODEL: keys[sense] in modelled,
                f.MODEL: probability,
                f.MODEL_LOG: log(max(probability, 3e-4)),
            }
            x |= {f.ARTICLES: log1p(articles[sense]), f.ALL_ARTICLES: log1p(sum(articles)), f.ARTICLE_SHARE: log(share)}
            x |= {f.LINKS: log1p(links[sense]), f.LINK_SHARE: links[sense] / (sum(links) + 0.5)}
            for first, spelling in (f.FORM_ARTICLES, form), (f.CASELESS_ARTICLES, caseless):
                counts = {number: count for key, number, count in spellings if key == spelling}
                own, total = counts.get(sense, 0), sum(counts.values())
                x |= {
                    first: log1p(own),
                    first + 1: log(max((own + 0.5 * share) / (total + 0.5), 3e-4)),
                    first + 2: log1p(total),
                }
            x |= {f.IS_TITLE + bit: names[sense] >> bit & 1 for bit in range(6)}
            rows[keys[sense]] = x | {f.CANDIDATES: log(len(senses))}
        return rows

    def shares_by_context(self, keys, articles, near):
        entities, powers = self.kb.base[ENTITIES], []
        for key, count in zip(keys, articles, strict=True):
            row = bisect_left(self.entities, key)
            fit = sum(weight / 255 * near.get(term, 0) for term, weight in entities.profile(row).items())
            fit += sum(0.2 * near.get(term, 0) for term in entities.title_words(row).tolist())
            powers.append(exp(40 * fit) * (count + 0.2) ** 0.8)
        total = sum(powers)
        return {sense: power / total for sense, power in enumerate(powers) if power / total >= 0.02}

    def likeness(self, entity, mention, caseless, shape, near, bag):
        table = self.entity_columns
        title, profile, weights = (
            items_of(table, name, entity).tolist() for name in ("words", "profile", "profile.weight")
        )
        others = [term for term in title if term not in mention]
        telling = [term for term in others if self.idf(term) >= 0.7]
        ends_in_capital = shape in (LOWER_THEN_CAPITAL, CAPITAL, OPENING, SHOUTED)
        x = {
            f.SAME_SPELLING: int(table["name_caseless"][entity]) == caseless,
            f.SAME_CASE: len(mention) > 1 and bool(table["ends_in_capital"][entity]) == ends_in_capital,
            f.POPULARITY: log1p(table["popularity"][entity]),
            f.HAS_PAGE: int(table["page_id"][entity]) > 0,
            f.IS_PERSON: bool(table["is_person"][entity]),
            f.IS_LOWER_CASE: shape == LOWER,
            f.IS_SHOUTED: shape == SHOUTED,
            f.LENGTH: min(len(mention), 5),
            f.MENTION_IN_TITLE: min(1, (len(title) - len(others)) / len(mention)),
            f.OTHER_WORDS: log1p(len(others)),
            f.PROFILE_SIZE: log1p(len(profile)),
        }
        for words, in_title, cosine in (
            (near, f.OTHER_WORDS_NEAR, f.NEAR_COSINE),
            (bag, f.OTHER_WORDS_IN_TEXT, f.TEXT_COSINE),
        ):
            x[in_title] = sum(self.idf(term) for term in telling if term in words) / (sum(map(self.idf, telling)) + 1)
            x[cosine] = sqrt(
                sum(weight * words.get(term, 0) for term, weight in zip(profile, weights, strict=True)) / 255
            )
        return x

    def logit(self, x):
        def dot(weights):
            return sum(weights[feature] * value for feature, value in x.items())

        return dot(self.direct) + sum(output * max(0, dot(hidden)) for hidden, output in self.units)


def _window(gaps, start, end, words):
    def stops(gap, length):
        return gap == SECTION or length >= 150 or (gap >= SENTENCE and length > words)

    left = next((at for at in range(start, 0, -1) if stops(gaps[at], start - at)), 0)
    return left, next((at for at in range(end, len(gaps)) if stops(gaps[at], at - end)), len(gaps))


def _unit(vector):
    length = sqrt(1e-9 + sum(value**2 for value in vector.values()))
    return {term: value / length for term, value in vector.items()}


def _float(word):
    return struct.unpack("f", struct.pack("I", word))[0]
