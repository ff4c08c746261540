"""What users have decided, and what a name's symbols say, as claims on the uses of some passages."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, ranks_in_runs, run_offsets
from mentionary.core import precedence
from mentionary.core.batch import Batch
from mentionary.core.passages import Claims, Passages
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import NO_MODEL, Override
from mentionary.kb.rule_table import Rules
from mentionary.kb.vectors import word_vectors_of
from mentionary.mention_models import correction_model
from mentionary.mention_models.model_format import senses_of
from mentionary.spotting.link_probability import likely_phrases
from mentionary.spotting.overlaps import Proposed, Spotted
from mentionary.spotting.taught_shapes import TAUGHT_PROBABILITY
from mentionary.text.contexts import Contexts
from mentionary.text.phrases import MAX_MENTION_WORDS, describe

_SYMBOLS_PROBABILITY = 0.95
_HIGHEST_RANK = 200  # whose weight a float can still hold


def propose_own_sentences(kb: KnowledgeBase, batch: Batch) -> Proposed | None:
    """Proposes an example's words in its own sentence, whose bounds it thus corrects. Of two, the newer wins."""
    lexicon = kb.overrides.lexicon
    starts, ends, rows, _ = likely_phrases(batch.tokens.as_written.tokens, lexicon, TAUGHT_PROBABILITY)
    taught = _taught_in_own_sentences(kb, batch, starts, ends, lexicon.keys[rows])
    if not (taught := {row: each for row, each in taught.items() if each[0] != NIL_KEY}):
        return None
    starts, ends = starts[own := list(taught)], ends[own]
    recency = np.array([kb.overrides.recency(lexicon.keys.item(rows[row]), taught[row][1]) for row in own])
    # Within a chain of overlapping ranges, each outweighs all the older ones.
    chains = np.cumsum(np.append(0, np.maximum.accumulate(ends)[:-1] <= starts[1:]))
    ranks, order = np.empty(len(own)), np.lexsort((recency, chains))
    ranks[order] = np.minimum(ranks_in_runs(chains[order]), _HIGHEST_RANK)
    return Proposed(Spotted.for_certain(starts, ends), (2.0 * MAX_MENTION_WORDS) ** ranks)


def _taught_in_own_sentences(
    kb: KnowledgeBase, batch: Batch, starts: Array, ends: Array, mentions: Array
) -> dict[int, tuple[int, int]]:
    """Returns the entity and the sentence's key, by the row of each token range that is an example's own use."""
    tokens, rows, found = batch.tokens.as_written.tokens, kb.overrides.knows(mentions).nonzero()[0], {}
    if not len(rows):
        return {}
    sentences = correction_model.sentence_keys(Contexts(tokens.terms, tokens.gaps, starts[rows], ends[rows]))
    for row, mention, sentence in zip(rows.tolist(), mentions[rows].tolist(), sentences, strict=True):
        model = override.correction.model if (override := kb.overrides.get(mention)) else NO_MODEL
        if len(model) and (key := correction_model.taught_in(model, sentence)) is not None:
            found[row] = key, sentence
    return found


def rules_of(rules: Rules, batch: Batch) -> tuple[Array, Array]:
    """Returns the `always` or `never` that holds for each mention, or -1, and the key of its answer.

    A mention that is looked up without a suffix, as `Acme Inc` is, has the rules of what is left. One that lost telling
    words has only the `never` of that part.
    """
    mentions, written = batch.mentions, batch.tokens.as_written
    numbers, answers = rules.phrase_rules(written, mentions.spans)
    if mentions.forms.spans is not mentions.spans:
        of_parts, their_answers = rules.phrase_rules(written, mentions.forms.spans)
        is_taken = (numbers < 0) & ((their_answers == NIL_KEY) | ~mentions.forms.is_cut)
        numbers[is_taken], answers[is_taken] = of_parts[is_taken], their_answers[is_taken]
    return numbers, answers


def sure_claims(kb: KnowledgeBase, batch: Batch, rule_answers: Array) -> list[Claims]:
    """Returns the claims on a batch's mentions that go by no context: of symbols, rules and own sentences."""
    mentions, claims = batch.mentions, []
    if mentions.symbol_names and (
        sure := {row: each.entity for row, each in mentions.symbol_names.items() if each.is_sure}
    ):
        keys = np.append(np.array(list(sure.values())), np.full(len(sure), NIL_KEY))
        probabilities = np.repeat([_SYMBOLS_PROBABILITY, 1 - _SYMBOLS_PROBABILITY], len(sure))
        claims.append(Claims(precedence.SYMBOLS, np.tile(list(sure), 2), keys, probabilities))
    if kb.rules and len(rows := (mentions.rules >= 0).nonzero()[0]):
        claims.append(Claims(precedence.RULE, rows, rule_answers[rows], np.ones(len(rows))))
    if kb.overrides.references:
        spans = mentions.spans
        if taught := _taught_in_own_sentences(kb, batch, spans.starts, spans.ends, spans.phrases.mentions):
            keys, probabilities = (
                np.array([key for key, _ in taught.values()]),
                np.full(len(taught), correction_model.CERTAINTY),
            )
            claims.append(Claims(precedence.OWN_SENTENCE, np.array(list(taught)), keys, probabilities))
    return claims


@dataclass(frozen=True)
class CorrectionModels:
    """A scorer. Each taught mention's correction model claims a share of its uses, by their words."""

    kb: KnowledgeBase

    def __call__(self, passages: Passages) -> None:
        # What a text says of its own abbreviation outranks examples from other texts.
        is_open = (
            self.kb.overrides.knows(passages.phrases.mentions)
            & ~passages.batch.mentions.is_spelt_out[passages.mentions]
        )
        for mention, uses in passages.by_mention(is_open.nonzero()[0]).items():
            if (override := self.kb.overrides.get(mention)) and len(override.correction.model):
                passages.claims.append(self._claims(passages, override, uses))

    def _claims(self, passages: Passages, override: Override, uses: Array) -> Claims:
        tokens, contexts, correction = passages.batch.tokens, passages.contexts.select(uses), override.correction
        spellings = passages.phrases.forms[uses], passages.phrases.caseless[uses]
        written = describe(tokens.as_written.tokens, contexts.starts, contexts.ends)
        is_whole = written.mentions == passages.phrases.mentions[uses]  # a given span may cut a token
        forms, caseless = (
            np.where(is_whole, *pair) for pair in zip((written.forms, written.caseless), spellings, strict=True)
        )
        by_class = correction_model.apply(
            correction, contexts, forms, caseless, self.kb.words, word_vectors_of(self.kb.base)
        )
        answers = senses_of(correction.model)
        classes = np.argsort(answers, kind="stable")[np.count_nonzero(answers == correction_model.DEFERS) :]
        firsts = run_offsets(answers[classes])[:-1]
        probabilities = np.add.reduceat(by_class[:, classes], firsts, axis=1)
        # The examples are about the phrase itself, and say less about a longer one that holds it.
        probabilities[passages.batch.mentions.forms.is_cut[passages.mentions[uses]]] /= 2
        return _for_all(uses, answers[classes[firsts]], probabilities)


@dataclass(frozen=True)
class CountedExamples:
    """A scorer for `prior`, to which an example is one more link."""

    kb: KnowledgeBase

    def __call__(self, passages: Passages) -> None:
        aliases = passages.batch.known.aliases
        for mention, uses in passages.by_mention(
            self.kb.overrides.knows(passages.phrases.mentions).nonzero()[0]
        ).items():
            if (override := self.kb.overrides.get(mention)) and len(override.taught):
                keys, counts = np.unique(override.taught, return_counts=True)
                total = counts.sum() + sum(sense.links for sense in aliases.senses_of(mention))
                passages.claims.append(_for_all(uses, keys, np.tile(counts / total, (len(uses), 1))))


def _for_all(uses: Array, keys: Array, probabilities: Array) -> Claims:
    return Claims(precedence.EXAMPLES, uses.repeat(len(keys)), np.tile(keys, len(uses)), probabilities.ravel())
