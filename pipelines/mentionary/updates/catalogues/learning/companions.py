"""The acronyms and the words that go with a catalogue's rows in some linked texts. Each text counts once."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from math import log, sqrt
from typing import Self

import numpy as np

from mentionary.arrays import Array
from mentionary.core.batch import ASKED, Batch
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.spotting.listed.surroundings import Surroundings
from mentionary.text.codes import ALL_CAPITALS

_SURE = 0.5
_SIDE_WORDS, _WORDS_KEPT, _TOO_COMMON = 15, 12, 5.0
_MIN_TEXTS, _MIN_LIFT = 3, 3.0
_BEYOND_CHANCE = 2.5  # standard deviations
_MOST_MEANINGS = 0.6
_OTHER = -1  # in place of a row


@dataclass
class Companions:
    """Counts of texts. A row is one of the catalogue's."""

    texts: int = 0
    rows: Counter[int] = field(default_factory=Counter)
    acronyms: Counter[str] = field(default_factory=Counter)
    definitions: Counter[tuple[str, int]] = field(default_factory=Counter)
    initials: Counter[tuple[str, int]] = field(default_factory=Counter)  # an acronym, and a row whose initials it is
    words: Counter[str] = field(default_factory=Counter)
    words_near: Counter[tuple[int, str]] = field(default_factory=Counter)

    def __iadd__(self, other: Self) -> Self:
        for name in (each.name for each in fields(self)):
            vars(self)[name] += getattr(other, name)
        return self

    def count(
        self, batch: Batch, catalogue: Catalogue, rows: Array, around: Surroundings, is_telling_apart: Array
    ) -> None:
        """Adds a batch. `rows` has the answer of each mention.

        Words are counted around the mentions that tell a row apart: it shares some name, but not this one.
        """
        mentions, analysis = batch.mentions, batch.tokens.analysis
        rows = np.where((mentions.roles == ASKED) & (mentions.scores >= _SURE), rows, _OTHER)
        spellings, is_telling = np.array(analysis.spellings, object)[analysis.tokens.codes], around.zipfs < _TOO_COMMON
        for document in range(len(batch.documents)):
            tokens, own = (slice(*each.offsets[document : document + 2]) for each in (batch.tokens, mentions))
            linked, defined = set(rows[own].tolist()) - {_OTHER}, dict[str, int]()
            near = set[tuple[int, str]]()
            for mention, row, start, end in zip(
                range(own.start, own.stop), *(each[own].tolist() for each in (rows, *mentions.spans[:2])), strict=True
            ):
                if mentions.is_spelt_out[mention]:
                    defined[batch.tokens.text_of(mentions.spans, mention)] = row
                if row != _OTHER and is_telling_apart[mention]:
                    places = np.r_[
                        max(tokens.start, start - _SIDE_WORDS) : start, end : min(tokens.stop, end + _SIDE_WORDS)
                    ]
                    near.update((row, word.lower()) for word in spellings[places[is_telling[places]]])
            acronyms = {each.replace(".", "") for each in spellings[tokens][around.cases[tokens] == ALL_CAPITALS]}
            in_full = set(rows[own][mentions.spans.ends[own] - mentions.spans.starts[own] > 1].tolist()) - {_OTHER}
            self.texts += 1
            self.rows.update(linked)
            self.acronyms.update(acronyms)
            self.definitions.update(defined.items())
            self.initials.update(
                (short, row) for row in in_full if (short := _initials(catalogue.entities.title(row))) in acronyms
            )
            self.words.update(set(map(str.lower, spellings[tokens][is_telling[tokens]])))
            self.words_near.update(near)

    def short_names(self) -> dict[int, list[str]]:
        """Returns, by row, the acronyms that texts mostly define as it, or that are its initials and go with it."""
        found, all_definitions = defaultdict[int, list[str]](list), Counter[str]()
        for (short, _), texts in self.definitions.items():
            all_definitions[short] += texts
        for (short, row), texts in sorted(self.definitions.items()):
            if row != _OTHER and texts >= _MOST_MEANINGS * all_definitions[short]:
                found[row].append(short)
        for (short, row), texts in sorted(self.initials.items()):
            share = self.acronyms[short] / self.texts
            by_chance = self.rows[row] * share + _BEYOND_CHANCE * sqrt(self.rows[row] * share * (1 - share))
            if short not in all_definitions and texts >= max(_MIN_TEXTS, by_chance):
                found[row].append(short)
        return dict(found)

    def typical_words(self) -> dict[int, list[str]]:
        """Returns, by row, the words that are most typical of the surroundings of its links."""
        found = defaultdict[int, list[tuple[float, str]]](list)
        for (row, word), texts in self.words_near.items():
            lift = texts / self.rows[row] * self.texts / self.words[word]
            if texts >= _MIN_TEXTS and lift >= _MIN_LIFT:
                found[row].append((-texts * log(lift), word))
        return {row: [word for _, word in sorted(own)[:_WORDS_KEPT]] for row, own in found.items()}


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.split() if word[0].isupper())
