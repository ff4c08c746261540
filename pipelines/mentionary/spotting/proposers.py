"""The sources of raw text's mentions. Each proposes some, and `Spotter` lists them by priority."""

from collections.abc import Callable

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.core.batch import Batch
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.lexicon import CERTAIN, Lexicon
from mentionary.learning.probabilities import sigmoid
from mentionary.spotting import overlaps
from mentionary.spotting.kernels import name_loops
from mentionary.spotting.learned_spotter import SPOTTER_MODEL, find_mentions
from mentionary.spotting.link_probability import WikiPhrases, likely_phrases, to_byte, wiki_phrases
from mentionary.spotting.listed.listed_names import SURE_LOGIT
from mentionary.spotting.names import Found, are_names, are_scores
from mentionary.spotting.overlaps import Proposed, Spotted, best_apart
from mentionary.spotting.taught_shapes import TAUGHT_PROBABILITY
from mentionary.spotting.word_columns import CAPITAL
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text import phrases as p
from mentionary.text.analyzer import Analysis, Tokens
from mentionary.text.codes import ALL_CAPITALS, CAPITALISED, LOWER, OPENING, OPENING_THEN_LOWER, SENTENCE, WORD
from mentionary.text.codes import CAPITAL as CAPITAL_SHAPE
from mentionary.text.spans import are_pieces_of_compounds, capitalised_runs, look_like_people, token_spans

Proposer = Callable[[Batch], Proposed | None]

_OFTEN_LINKED = int(to_byte(0.05))
_POSSIBLE_NAME, _LIKELY_NAME, _BESIDE_THE_WIKIS = 0.02, 0.2, 0.5
_KNOWN_PHRASE_WEIGHT = 100  # against a run of capitals that overlaps it


class Spotter:
    """Finds the mentions of raw text in one release. `phrase_counts` and `spotter_training` build its artefacts."""

    def __init__(self, kb: KnowledgeBase, own_sentences: Proposer) -> None:
        self._kb, self._own_sentences = kb, own_sentences
        function_words = kb.analyzer.vocabulary_of(list(kb.build.site.facts.function_words))
        self._function_words = np.unique(function_words[:, WORD])

    def spot(self, batch: Batch) -> Spotted:
        """Returns mentions that do not overlap, in order."""
        kept, tokens = overlaps.NOTHING_SPOTTED, batch.tokens.analysis.tokens

        def are_known(starts: Array, ends: Array) -> Array:
            return self._kb.knows(p.describe(tokens, starts, ends).mentions)

        by_priority: tuple[tuple[Proposer, object], ...] = (
            (self._wikis, True),
            (self._listed, batch.name_uses),
            (self._taught, self._kb.overrides.references and not self._kb.overrides.count_marks),
            (self._long_forms, len(batch.tokens.acronyms.starts)),
            (self._abbreviations, len(batch.tokens.acronyms.starts)),
            (self._ruled, self._kb.rules),
            (self._own_sentences, self._kb.overrides.references),
        )
        for propose, is_there in by_priority:
            if is_there and (proposed := propose(batch)):
                kept = overlaps.resolve(kept, proposed, are_known)
        return kept

    def known_phrases(self, tokens: Tokens) -> tuple[Array, Array]:
        """Returns the longest phrases that are often linked, or are a user's. That is enough for evidence."""
        kb = self._kb
        lexicons = [
            (each.lexicon, TAUGHT_PROBABILITY)
            for each in (kb.catalogue, kb.overrides.references and kb.overrides)
            if each
        ]
        found = [wiki_phrases(kb.wiki, tokens).likely(tokens, _OFTEN_LINKED)[:2]]
        found += [likely_phrases(tokens, *each)[:2] for each in lexicons]
        starts, ends = found[0]
        if len(found) > 1:
            starts, ends = map(np.concatenate, zip(*found, strict=True))
            starts, ends = starts[order := starts.argsort(kind="stable")], ends[order]
        chosen = best_apart(starts, ends, (ends - starts).astype(float))[0]
        return starts[chosen], ends[chosen]

    def _wikis(self, batch: Batch) -> Proposed:
        base, analysis = self._kb.base, batch.tokens.analysis
        if model := base[SPOTTER_MODEL]:
            found, weights = find_mentions(self._kb.wiki, model, analysis.tokens, len(batch.documents) == 1), None
        else:
            found, weights = self._by_rules(batch)
        word_kinds = name_loops.word_kinds(analysis.spellings, analysis.tokens.vocabulary)
        is_piece = are_scores(analysis, found, word_kinds[0]) | self._are_pieces(analysis, found.starts, found.ends)
        if np.count_nonzero(is_piece):
            found, weights = found.select(~is_piece), None if weights is None else weights[~is_piece]
        return Proposed(Spotted(*found[:2], are_names(base, analysis, found, word_kinds), *found[4:]), weights)

    def _by_rules(self, batch: Batch) -> tuple[Found, Array]:
        """With too few links to learn from, mentions are the phrases that are often linked, and runs of capitals."""
        known = wiki_phrases(self._kb.wiki, tokens := batch.tokens.analysis.tokens)
        starts, ends, rows, shapes = known.likely(tokens, _OFTEN_LINKED)
        is_kept = ~self._are_mere_wording(tokens, known, starts, ends, rows, shapes)
        starts, ends, are_proper = starts[is_kept], ends[is_kept], known.lexicon.is_proper[rows[is_kept]]
        weights = np.where(ends - starts > 1, _KNOWN_PHRASE_WEIGHT, 1.5) * (ends - starts)
        runs = self._runs_of_capitals(batch)
        weights, are_proper = np.append(weights, runs[1] - runs[0]), np.append(are_proper, runs[0] >= 0)
        starts, ends = np.append(starts, runs[0]), np.append(ends, runs[1])
        shapes, order = p.describe(tokens, starts, ends).shapes.astype(np.int64), starts.argsort(kind="stable")
        return Found(starts, ends, shapes, are_proper, *np.ones((2, len(starts)))).select(order), weights[order]

    def _are_mere_wording(
        self, tokens: Tokens, known: WikiPhrases, starts: Array, ends: Array, rows: Array, shapes: Array
    ) -> Array:
        """Marks such phrases as `here` and `this page`, which lead to an entity without being what it is called.

        They have no capital of their own, are no name of it and share no word with its title. Either just one article
        links them so, or all their words are function words.
        """
        aliases, terms = known.aliases, tokens.terms
        usual, is_small = aliases.sense_offsets[rows], self._are_function_words(tokens)
        is_opening = (shapes == OPENING_THEN_LOWER) | ((shapes == OPENING) & (ends - starts == 1))
        marks = ((shapes == LOWER) | is_opening) & (aliases.name_kinds[usual] == 0)
        entities = self._kb.wiki.entities_for(aliases.senses[usual[marks]])
        for row in marks.nonzero()[0].tolist():
            own = slice(starts[row], ends[row])
            title = entities.title_words(entities.row_of(aliases.senses.item(usual[row])))
            is_alone = aliases.article_counts[usual[row]] < 2 and not np.isin(terms[own][~is_small[own]], title).any()
            is_ordinary = not is_opening[row] or not known.lexicon.is_proper[rows[row]]
            marks[row] = (is_alone and is_ordinary) or is_small[own].all()
        return marks

    def _runs_of_capitals(self, batch: Batch) -> tuple[Array, Array]:
        kb, analysis, options = self._kb, batch.tokens.analysis, batch.options
        tokens, cases = analysis.tokens, analysis.tokens.cases
        is_opening = tokens.gaps >= SENTENCE
        is_ordinary = is_opening & (kb.base[WORD_STATISTICS].of_tokens(tokens)[:, CAPITAL] < 0.5)
        has_capital = (cases == CAPITALISED) | (cases == ALL_CAPITALS)
        starts, ends = capitalised_runs(tokens, has_capital & ~is_ordinary & ~self._are_function_words(tokens))
        is_wanted = look_like_people(tokens, starts, ends, kb.words.given_names)
        if options.spot == "names" or options.entities or not kb.has_wiki:  # a catalogue may have a name like it
            is_wanted |= ((ends - starts > 1) | ~is_opening[starts]) & (ends - starts <= p.MAX_MENTION_WORDS)
        is_wanted &= analysis.ends[ends - 1] - analysis.starts[starts] > 1
        return starts[is_wanted], ends[is_wanted]

    def _listed(self, batch: Batch) -> Proposed | None:
        """A doubtful name is still proposed, since the rest of the text may bear it out, but takes nothing's place."""
        assert batch.name_uses
        (starts, ends, mentions, logits, bounds), analysis = batch.name_uses, batch.tokens.analysis
        probabilities, is_counted = sigmoid(logits) * bounds, logits >= SURE_LOGIT
        is_likely, is_wikis = probabilities >= _LIKELY_NAME, self._kb.wiki_knows(mentions)
        in_a_known_phrase = overlaps.A_KNOWN_PHRASE if self._kb.has_wiki else 0
        yields_to = np.where(is_wikis, overlaps.ANY, in_a_known_phrase)
        yields_to[~is_likely & ~is_counted] = overlaps.ANY_OVERLAP
        is_possible = probabilities >= np.where(is_wikis, _BESIDE_THE_WIKIS, _POSSIBLE_NAME)
        rows = (is_possible | is_counted) & ~self._are_pieces(analysis, starts, ends)
        weights = (ends - starts) * np.where(is_likely, 1, probabilities)
        spotted = Spotted(starts, ends, is_likely, np.ones(len(starts)), bounds)
        return Proposed(spotted.select(rows), weights[rows], yields_to[rows])

    def _taught(self, batch: Batch) -> Proposed | None:
        analysis = batch.tokens.analysis
        if not len((found := _found_in(analysis.tokens, self._kb.overrides.lexicon)).starts):
            return None
        is_name = are_names(
            self._kb.base, analysis, found, name_loops.word_kinds(analysis.spellings, analysis.tokens.vocabulary)
        )
        if self._kb.name_index:
            is_name |= self._kb.name_index.knows(p.describe(analysis.tokens, *found[:2]).mentions) | (
                not self._kb.has_wiki
            )
        return self._as_a_users(analysis.tokens, found, is_name)

    def _as_a_users(self, tokens: Tokens, found: Found, is_name: Array | bool) -> Proposed:
        """A user's phrase yields only to a longer one around it: a known one, or any if the wiki has the phrase too."""
        starts, ends = found[:2]
        yields_to = np.where(
            self._kb.wiki_knows(p.describe(tokens, starts, ends).mentions), overlaps.ANY, overlaps.A_KNOWN_PHRASE
        )
        return Proposed(Spotted.for_certain(starts, ends, is_name), (ends - starts).astype(float), yields_to)

    def _long_forms(self, batch: Batch) -> Proposed:
        """An acronym's long form is a mention if it is known, or written as a name."""
        acronyms = batch.tokens.acronyms
        ranges = np.divmod(np.unique(acronyms.long_starts << 32 | acronyms.long_ends), 1 << 32)
        spans = token_spans(batch.tokens.analysis.tokens, *ranges)
        is_name = np.isin(spans.phrases.shapes, (CAPITAL_SHAPE, OPENING)) & (spans.ends - spans.starts > 1)
        mentions = Spotted.for_certain(spans.starts, spans.ends, is_name | self._kb.users_know(spans.phrases.mentions))
        mentions = mentions.select((spans.ends > spans.starts) & (is_name | self._kb.knows(spans.phrases.mentions)))
        return Proposed(mentions, np.ones(len(mentions.starts)), overlaps.A_NAME)

    def _abbreviations(self, batch: Batch) -> Proposed:
        starts, ends = batch.tokens.acronyms[:2]
        return Proposed(Spotted.for_certain(starts, ends), (ends - starts).astype(float), overlaps.ANY)

    def _ruled(self, batch: Batch) -> Proposed | None:
        """A `never` of several words is proposed too, so that its parts are not linked in its place."""
        tokens, rules = batch.tokens.analysis.tokens, self._kb.rules
        if not (rules and len((found := likely_phrases(tokens, rules.lexicon, CERTAIN))[0])):
            return None
        starts, ends, _, shapes = found
        numbers, answers = rules.phrase_rules(batch.tokens.as_written, token_spans(tokens, starts, ends))
        is_wanted = (numbers >= 0) & ((answers != NIL_KEY) | (ends - starts > 1))
        mentions = Spotted.for_certain(starts, ends, (answers != NIL_KEY) | (shapes == CAPITAL_SHAPE)).select(is_wanted)
        return Proposed(mentions, (mentions.ends - mentions.starts).astype(float), overlaps.A_NAME)

    def _are_pieces(self, analysis: Analysis, starts: Array, ends: Array) -> Array:
        has_compounds = self._kb.build.normaliser.has_compounds
        return are_pieces_of_compounds(analysis, starts, ends) if has_compounds else np.zeros(len(starts), bool)

    def _are_function_words(self, tokens: Tokens) -> Array:
        return (find_all(self._function_words, tokens.vocabulary[:, WORD]) >= 0)[tokens.codes]


def _found_in(tokens: Tokens, lexicon: Lexicon) -> Found:
    starts, ends, rows, shapes = likely_phrases(tokens, lexicon, TAUGHT_PROBABILITY)
    return Found(starts, ends, shapes, lexicon.is_proper[rows], *np.ones((2, len(starts))))
