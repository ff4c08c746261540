"""The phase `read` cuts documents into tokens as a reader sees them, and mends spelling and case."""

import numpy as np

from mentionary.arrays import offsets_of, owners
from mentionary.core.batch import Batch, Definition, TokenTable
from mentionary.core.phase import Phase, columns
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.reading.misspellings import Speller
from mentionary.reading.plain_reader import PlainReader
from mentionary.reading.prefixes import past_prefixes
from mentionary.reading.restore_case import CaseRestorer
from mentionary.text.abbreviations import defined_abbreviations
from mentionary.text.kernels import token_loops

_BREAK = "\n\n"
_MOST_DEFINITIONS = 200


class Read(Phase):
    """Markup, typography, prefixes, spelling, case and abbreviations, each once."""

    name = "read"
    writes = columns(
        tokens="plains text_offsets origins offsets documents as_written analysis terms letters definitions"
    )

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._plain, self._speller, self._case = kb, PlainReader(kb).read, Speller(kb), CaseRestorer(kb)

    def run(self, batch: Batch) -> int:
        tokens, markup, kb = batch.tokens, batch.options.markup, self._kb
        tokens.plains = [self._plain(each.text, markup) for each in batch.documents]
        texts = [
            self._plain(document.context, markup).text + _BREAK + plain.text if document.context else plain.text
            for document, plain in zip(batch.documents, tokens.plains, strict=True)
        ]
        bounds = tokens.text_offsets = offsets_of([len(text) + len(_BREAK) for text in texts])
        tokens.origins = bounds[1:] - [len(plain.text) + len(_BREAK) for plain in tokens.plains]
        analysis = kb.analyzer.analyze(_BREAK.join(texts), bounds[1:-1] if len(texts) > 1 else None)
        tokens.offsets = analysis.starts.searchsorted(bounds.astype(np.int32))
        tokens.documents = owners(tokens.offsets)
        tokens.as_written = past_prefixes(kb, analysis) if kb.build.normaliser.prefixes else analysis
        analysis = tokens.analysis = self._case.restored(tokens, self._speller.mended(tokens))
        tokens.terms = analysis.tokens.terms
        tokens.letters = token_loops.letters_of(analysis.spellings, analysis.tokens.vocabulary)
        found = ((number, _definitions(tokens, number, text)) for number, text in enumerate(texts) if "(" in text)
        tokens.definitions = {number: own for number, own in found if own} if "(" in analysis.text else {}
        return len(tokens.terms)


def _definitions(tokens: TokenTable, document: int, text: str) -> list[Definition]:
    """Only an acronym is spotted. Other brackets often hold a word whose letters are before it by chance."""
    if not (defined := defined_abbreviations(text)):
        return []
    first, codes = tokens.text_offsets.item(document), tokens.codes_in(document, tokens.as_written)
    return [
        Definition(
            short,
            first + start,
            first + end,
            codes.get(short, -1) if 2 * sum(map(str.isupper, short)) >= len(short) else -1,
        )
        for short, (start, end) in list(defined.items())[:_MOST_DEFINITIONS]
    ]
