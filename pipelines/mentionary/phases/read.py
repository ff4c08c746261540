"""The phase `read` cuts documents into tokens as a reader sees them, and mends spelling and case."""

from itertools import islice

import numpy as np

from mentionary.arrays import NO_ROWS, offsets_of, owners
from mentionary.core.batch import AcronymUses, Batch, Definition, TokenTable
from mentionary.core.phase import Phase, columns
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.reading.misspellings import Speller
from mentionary.reading.plain_reader import PlainReader
from mentionary.reading.prefixes import past_prefixes
from mentionary.reading.restore_case import CaseRestorer
from mentionary.text.abbreviations import defined_abbreviations
from mentionary.text.codes import OPEN
from mentionary.text.kernels import token_loops

_BREAK = "\n\n"
_MOST_DEFINITIONS = 200
_NO_ACRONYMS = AcronymUses(*[NO_ROWS] * 4)


class Read(Phase):
    """Markup, typography, prefixes, spelling, case and abbreviations, each once."""

    name = "read"
    writes = columns(
        tokens="plains guesses text_offsets origins offsets documents as_written analysis terms letters definitions "
        "acronyms"
    )

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._plain, self._speller, self._case = kb, PlainReader(kb).read, Speller(kb), CaseRestorer(kb)

    def run(self, batch: Batch) -> int:
        tokens, markup, kb = batch.tokens, batch.options.markup, self._kb
        tokens.guesses, tokens.plains, texts = [], [], []
        for document in batch.documents:
            tokens.guesses.append(guesses := list[int]())
            tokens.plains.append(plain := self._plain(document.text, markup, guesses))
            context = self._plain(document.context, markup, guesses).text + _BREAK if document.context else ""
            texts.append(context + plain.text)
        bounds = tokens.text_offsets = offsets_of([len(text) + len(_BREAK) for text in texts])
        tokens.origins = bounds[1:] - [len(plain.text) + len(_BREAK) for plain in tokens.plains]
        analysis = kb.analyzer.analyze(_BREAK.join(texts), bounds[1:-1] if len(texts) > 1 else None)
        tokens.offsets = analysis.starts.searchsorted(bounds.astype(np.int32))
        tokens.documents = owners(tokens.offsets)
        tokens.as_written = past_prefixes(kb, analysis) if kb.build.normaliser.prefixes else analysis
        analysis = tokens.analysis = self._case.restored(tokens, self._speller.mended(tokens))
        tokens.terms = analysis.tokens.terms
        tokens.letters = token_loops.letters_of(analysis.spellings, analysis.tokens.vocabulary)
        found = (
            (number, _definitions(tokens.text_offsets.item(number), text))
            for number, text in enumerate(texts)
            if "(" in text
        )
        tokens.definitions = {number: own for number, own in found if own} if "(" in analysis.text else {}
        tokens.acronyms = self._acronyms(tokens) if tokens.definitions else _NO_ACRONYMS
        return len(tokens.terms)

    def _acronyms(self, tokens: TokenTable) -> AcronymUses:
        """An acronym is used wherever its document has the same tokens as in the bracket, such as `A` and `T`."""
        analysis, found = tokens.as_written, [_NO_ACRONYMS]
        codes = analysis.tokens.codes
        for document, definitions in tokens.definitions.items():
            first, end = tokens.offsets[document : document + 2].tolist()
            for short, *long_form, _ in (each for each in definitions if each.is_acronym):
                at = analysis.text.find(short, long_form[1])
                (own, long_start), (own_end, long_end) = analysis.covering(
                    *np.array([(at, at + len(short)), long_form]).T
                )
                uses = first + (codes[first : end - (own_end - own) + 1] == codes[own]).nonzero()[0]
                for step in range(1, own_end - own):
                    uses = uses[(codes[uses + step] == codes[own + step]) & (analysis.tokens.gaps[uses + step] == OPEN)]
                found.append(
                    AcronymUses(uses, uses + own_end - own, *np.full((len(uses), 2), (long_start, long_end)).T)
                )
        joined = np.hstack(found)
        return AcronymUses(*joined[:, np.lexsort(joined[1::-1])])


def _definitions(first: int, text: str) -> list[Definition]:
    return [
        Definition(short, first + start, first + end, 2 * sum(map(str.isupper, short)) >= len(short))
        for short, (start, end) in islice(defined_abbreviations(text).items(), _MOST_DEFINITIONS)
    ]
