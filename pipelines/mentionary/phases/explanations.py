"""An explanation names the words and the counts behind a choice."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.core import precedence
from mentionary.core.batch import Batch, TokenTable
from mentionary.kb.entities import NIL_KEY, NIL_ROW, WEIGHT_SCALE, EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.vectors import word_vectors_of
from mentionary.mention_models import correction_model
from mentionary.mention_models.model_format import senses_of
from mentionary.mention_models.model_scores import MentionModels
from mentionary.records import Explanation, Source
from mentionary.text.codes import FIRST_WORD, MIN_IDF
from mentionary.text.context_features import ContextFeatures, read_context_features
from mentionary.text.contexts import Contexts
from mentionary.text.phrases import mention_key
from mentionary.text.spans import Spans

_WORDS_SHOWN = 6
_MIN_WEIGHT = 0.005
_MENTIONS_AT_ONCE = 2048
# A number, a sign or an initial says nothing to a reader. One character of another script may be a word.
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_\x00-\u052f]")

WeightedTokens = list[tuple[int, float]]  # each with how much it spoke for a candidate


class _Use(NamedTuple):
    batch: Batch
    row: int  # of the mentions
    mention: int  # the key of its look-up form
    entity: int  # the row of its best candidate among the known entities
    key: int
    contexts: Contexts
    features: ContextFeatures
    number: int  # its place in those two


@dataclass(frozen=True)
class Explainer:
    """Explains by what one method reads: perhaps the mentions' `models`, their examples' and the entities' profiles."""

    kb: KnowledgeBase
    models: MentionModels | None = None
    reads_profiles: bool = False
    reads_examples: bool = True

    def explanations(self, batch: Batch, rows: Array, texts: Sequence[str]) -> Iterator[Explanation]:
        """Yields the explanation of each of some mentions' best candidates. `texts` has them as they were given."""
        tokens, mentions, entities = batch.tokens, batch.mentions, batch.known.entities
        titles_of = cache(partial(_titles, entities))  # many uses have the same supporters, and share one tuple
        for first in range(0, len(rows), _MENTIONS_AT_ONCE):
            starts, ends, phrases = mentions.forms.spans.select(own := rows[first : first + _MENTIONS_AT_ONCE])
            contexts = Contexts(tokens.terms, tokens.analysis.tokens.gaps, starts, ends)
            features = read_context_features(contexts, phrases.forms, phrases.caseless, self.kb.words.idf)
            for number, (row, entity) in enumerate(zip(own.tolist(), mentions.best.rows[own].tolist(), strict=True)):
                key = NIL_KEY if entity == NIL_ROW else entities.keys.item(entity)
                use = _Use(batch, row, phrases.mentions.item(number), entity, key, contexts, features, number)
                yield self._explanation(use, texts[first + number], titles_of(*_supporters(use)))

    def _explanation(self, use: _Use, text: str, supporters: tuple[str, ...]) -> Explanation:
        mentions, (aliases, entities) = use.batch.mentions, use.batch.known
        answer, links, total = mentions.best.answers.item(use.row), 0, 0
        title = None if answer == NIL_ROW else sys.intern(entities.title(answer))
        if (alias_row := mentions.alias_rows[use.row]) >= 0:
            own = aliases.sense_range(alias_row)
            links, total = (
                int(aliases.link_counts[own][aliases.senses[own] == use.key].sum()),
                int(aliases.link_counts[own].sum()),
            )
        examples = int(np.sum(override.taught == use.key)) if (override := self.kb.overrides.get(use.mention)) else 0
        source, weights = self._decider(use)
        source = source or ("counts" if links or answer == NIL_ROW else "examples" if examples else "name")
        words = self._strongest(use.batch, weights)
        via = self._via(use, text)
        return Explanation(source, title, links, total, examples, words, via, supporters, self._rule(use))

    def _via(self, use: _Use, text: str) -> str | None:
        tokens, mentions, row = use.batch.tokens, use.batch.mentions, use.row
        if (antecedent := mentions.antecedents[row]) >= 0:
            return _as_read(tokens, mentions.spans, antecedent)
        spans, looked_up, named = mentions.spans, mentions.forms.spans, self.kb.analyzer.mention_text
        if looked_up.starts[row] != spans.starts[row] or looked_up.ends[row] != spans.ends[row]:
            return _as_read(tokens, looked_up, row)
        read = _as_read(tokens, spans, row)
        # A given span that cuts a word is looked up as it stands.
        is_other = read and read != text and mention_key(named(text)) != use.mention
        return read if is_other else None

    def _decider(self, use: _Use) -> tuple[Source | None, WeightedTokens]:
        """Returns what decided, unless that was the counts or a name, and the words that it went by."""
        decider = use.batch.mentions.best.deciders[use.row]
        if decider >= precedence.FIRST_OF_USERS:
            has_words = decider == precedence.EXAMPLES and self.reads_examples
            return "rule" if decider == precedence.RULE else "examples", self._example_words(use) if has_words else []
        if use.batch.mentions.antecedents[use.row] >= 0:
            return "coreference", []
        if use.entity == NIL_ROW:
            return None, []
        if decider == precedence.CATALOGUE:
            return "catalogue", _profile_words(use)
        weights = _profile_words(use) if self.reads_profiles else []
        if self.models and len(model := self.models.model_of(use.mention)) and use.key in senses_of(model):
            return "model", self.models.kinds[model.item(0)].word_weights(model, *use[-3:], use.key) + weights
        return None, weights

    def _example_words(self, use: _Use) -> WeightedTokens:
        override, vectors = self.kb.overrides.get(use.mention), word_vectors_of(self.kb.base)
        return correction_model.word_weights(override.correction, *use[-3:], use.key, vectors) if override else []

    def _rule(self, use: _Use) -> str | None:
        """A merge of the answer comes first, then a block of a likelier candidate, and then the mention's own rule."""
        if not (rules := self.kb.rules):
            return None
        best, keys = use.batch.mentions.best, use.batch.known.entities.keys
        if best.answers[use.row] != use.entity:
            return rules.table.description(rules.entity_rule(use.key))
        if (blocked := best.blocked[use.row]) != NIL_ROW:
            return rules.table.description(rules.entity_rule(keys.item(blocked)))
        is_ruled = best.deciders[use.row] == precedence.RULE
        return rules.table.description(use.batch.mentions.rules[use.row]) if is_ruled else None

    def _strongest(self, batch: Batch, weights: WeightedTokens) -> tuple[tuple[str, float], ...]:
        analysis, totals = batch.tokens.analysis, defaultdict[str, float](float)
        terms, function_words = batch.tokens.terms, self.kb.build.site.facts.function_words
        for token, weight in weights:
            if token >= 0 and self.kb.words.idf_of(terms[token]) >= MIN_IDF:
                word = analysis.spellings[analysis.tokens.codes[token]]
                if _WORD.search(word) and (word.lower() not in function_words or word.isupper()):
                    totals[word] += float(weight)
        ranked = sorted(totals.items(), key=lambda pair: -pair[1])[:_WORDS_SHOWN]
        return tuple((word, round(weight, 3)) for word, weight in ranked if weight >= _MIN_WEIGHT)


def _profile_words(use: _Use) -> WeightedTokens:
    profile, features = use.batch.known.entities.profile(use.entity), use.features
    return [
        (features.tokens[word], features.values[word] * profile.get(features.terms[word], 0) / WEIGHT_SCALE)
        for word in range(features.offsets[use.number] + FIRST_WORD, features.offsets[use.number + 1])
    ]


def _as_read(tokens: TokenTable, spans: Spans, row: int) -> str:
    """Returns a span's words with their case and spelling mended, and a hashtag's with spaces between them."""
    analysis, pieces = tokens.analysis, list[str]()
    for token in range(spans.starts[row], spans.ends[row]):
        own = slice(analysis.starts[token], analysis.ends[token])
        gap = analysis.text[analysis.ends[token - 1] : own.start] if pieces else ""
        is_mended = (code := analysis.tokens.codes[token]) != tokens.as_written.tokens.codes[token]
        pieces += [gap.replace("_", " "), analysis.spellings[code] if is_mended else analysis.text[own]]
    return "".join(pieces)


def _supporters(use: _Use) -> list[int]:
    found = use.batch.candidates
    own = slice(found.offsets[use.row], found.offsets[use.row + 1])
    if found.supporters is None or not len(places := (found.keys[own] == use.key).nonzero()[0]):
        return []
    return [key for key in found.supporters[own][places[0]].tolist() if key]


def _titles(entities: EntityTable, *keys: int) -> tuple[str, ...]:
    return tuple(entities.title(entities.row_of(key)) for key in keys)
