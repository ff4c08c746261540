"""Linking fills three tables for a whole batch of documents. The phase that writes each column is named above it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, lengths_of, pick
from mentionary.core.options import Options
from mentionary.kb.base_segment import KnowledgeView
from mentionary.kb.catalogue.name_index import NameMatches
from mentionary.records import Document, DocumentEntity, Link
from mentionary.text.analyzer import Analysis
from mentionary.text.plain.edits import PlainText
from mentionary.text.spans import Spans

# A mention's role.
(
    ASKED,  # it was given or spotted
    SURNAME,  # a word of a longer name, which is a mention if that is a person's
    SUPPORTING,  # it is scored, since another may be short for it, but is no link
    EVIDENCE,  # it is taken in its usual sense, and tells what the text is about
) = range(4)
# Why a mention is no link.
KEPT, UNKNOWN_NAME, NOT_ASKED, NO_ENTITY, SELDOM_LINKED, OUT_OF_CONTEXT, IN_AN_ADDRESS = range(7)
# A short form takes over so many of its antecedent's candidates.
INHERITED = 6
# Only a document that is a batch by itself can have more mentions. It then shares out some budgets among them.
_MANY_MENTIONS = 1 << 14


class Definition(NamedTuple):
    """An abbreviation that a document defines, and the characters of its long form."""

    short: str
    start: int
    end: int
    is_acronym: bool  # other brackets often hold a word whose letters are before it by chance


class AcronymUses(NamedTuple):
    """The token ranges of the acronyms that their documents define, in order, and those of their long forms."""

    starts: Array
    ends: Array
    long_starts: Array
    long_ends: Array


class NameUses(NamedTuple):
    """The token ranges that are spelt like a name that a user has given, or hold one, in order. They may overlap."""

    starts: Array
    ends: Array
    mentions: Array  # of the name
    logits: Array  # that the catalogue's name is meant, which the rest of the text may yet raise
    probabilities: Array  # that it is a mention with these bounds, whatever it means

    def select(self, rows: Array) -> "NameUses":
        """Returns a copy of some of them."""
        return NameUses(*[column[rows] for column in self])

    def rows_at(self, starts: Array, ends: Array) -> Array:
        """Returns the row of each of some token ranges, or -1."""
        return find_all(self.starts << 32 | self.ends, starts << 32 | ends)

    def logits_at(self, starts: Array, ends: Array) -> Array:
        """Returns the logit of each of some token ranges. It is infinite for one that is not among these."""
        return pick(self.logits, self.rows_at(starts, ends), np.inf)


class SymbolName(NamedTuple):
    """Some characters that are a title, with the symbols at their end."""

    start: int
    end: int
    is_sure: bool  # whether the symbols cannot be the sentence's own
    entity: int


class LookUpForms(NamedTuple):
    """What is looked up for each mention: all of it or a part, and for an unknown phrase similar titles."""

    spans: Spans
    cuts: Array  # (mentions, 3): whether words were cut on the left, on the right, and their highest idf
    similar: Array  # (mentions, ranks): the key of an entity with a similar title, or 0
    shares: Array  # (mentions, ranks, 2): the shares of the phrase and of that title that are in both

    @property
    def is_cut(self) -> Array:
        """Marks the mentions that lost words which may have mattered."""
        return (self.cuts[:, 0] > 0) | (self.cuts[:, 1] > 0)


class BestCandidates(NamedTuple):
    """The likeliest candidate of each mention, once all sources have had their say."""

    candidates: Array  # its row of the candidates, or -1
    rows: Array  # of the known entities, or NIL_ROW
    answers: Array  # the same, or the row of the entity that it was merged into
    probabilities: Array
    runners_up: Array  # the second highest probability
    totals: Array  # of all its candidates' probabilities
    candidate_counts: Array
    deciders: Array  # the source that gave it the most, or that said it is no entity
    blocked: Array  # the row of a blocked candidate that was likelier, or NIL_ROW


class Subject(NamedTuple):
    """One of a document's distinct entities or unknown names, with its uses."""

    entity: DocumentEntity
    key: int  # NIL_KEY for an unknown name
    links: list[Link]


class TokenTable:
    """The documents' plain texts are joined into one, each after its context, and character offsets point into that."""

    # read
    plains: list[PlainText]  # by document
    guesses: list[list[int]]  # by document: the mentions that were tried, to part hashtags and join broken words
    text_offsets: Array  # the bounds of each document's characters
    origins: Array  # by document: where its own text starts
    offsets: Array  # the bounds of each document's tokens
    documents: Array
    as_written: Analysis  # users' examples and rules go by this. No two documents share a code
    analysis: Analysis  # the same tokens, with case and spelling mended
    terms: Array
    letters: Array  # by code, for `initials_of`
    definitions: dict[int, list[Definition]]  # by document
    acronyms: AcronymUses

    def codes_in(self, document: int, analysis: Analysis) -> dict[str, int]:
        """Returns the code of each spelling in one document."""
        codes = analysis.tokens.codes[self.offsets[document] : self.offsets[document + 1]].tolist()
        return dict(zip(map(analysis.spellings.__getitem__, codes), codes, strict=True))

    def text_of(self, spans: Spans, row: int) -> str:
        """Returns the characters of one of some spans."""
        analysis = self.analysis
        return analysis.text[analysis.starts[spans.starts[row]] : analysis.ends[spans.ends[row] - 1]]


class MentionTable:
    """A document's mentions follow each other. Those that were asked for come first, given ones in their order."""

    # detect
    offsets: Array  # the bounds of each document's mentions
    documents: Array
    spans: Spans
    characters: Array  # (mentions, 2)
    roles: Array
    is_name: Array
    link_probabilities: Array  # that an editor would link it
    bound_probabilities: Array  # that these are its bounds
    long_forms: Array  # the mention that defines an abbreviation, or -1
    symbol_names: dict[int, SymbolName]
    # retrieve
    forms: LookUpForms
    alias_rows: Array  # of the known aliases, or -1
    queries: Array  # of the name matches, or -1
    is_spelt_out: Array  # whether it is an abbreviation that was matched as its long form
    # score
    rules: Array  # the `always` or `never` that holds for it, or -1
    # resolve
    namesakes: Array  # the document's first use of the same name
    full_names: Array  # the longer name that it may be short for, or -1
    antecedents: Array  # the mention that it takes after, or -1
    own_shares: Array  # what its antecedent leaves to the wiki and the catalogue
    inherited: Array  # (mentions, INHERITED): its antecedent's rows of the candidates, or -1
    inherited_probabilities: Array
    # decide
    best: BestCandidates
    scores: Array  # the probability that the best candidate is right
    is_linked: Array
    dropped: Array

    @property
    def crowd(self) -> int:
        """The number of mentions in a document that has very many, and otherwise 1."""
        most = int(lengths_of(self.offsets).max()) if len(self.roles) > _MANY_MENTIONS else 0
        return most if most > _MANY_MENTIONS else 1


class CandidateTable:
    """Mention i has the rows `offsets[i]:offsets[i + 1]`, in the order of their sources."""

    # retrieve gives the wiki's, and score adds the other sources'
    offsets: Array
    keys: Array
    entities: Array  # rows of the known entities; NIL_ROW claims that the mention is no entity
    senses: Array  # positions among the known senses, or -1
    # score
    sources: Array
    probabilities: Array  # within its source
    answers: Array  # the row of the entity that takes its place, or BLOCKED_ROW
    is_pruned: Array | None  # whether its mention's pruner would not let it through
    supporters: Array | None  # for explanations: the keys of other mentions' entities that the link graph ties it to


class Batch:
    """Some documents that are linked together. Either all have spans, or none."""

    # detect
    name_uses: NameUses | None  # in raw text, with a catalogue or with texts that mark every mention
    # retrieve
    known: KnowledgeView
    matches: NameMatches | None
    # emit
    all_links: list[tuple[Link, ...]]  # before the options' filters
    links: list[tuple[Link, ...]]
    subjects: list[list[Subject]]  # empty unless entities are listed
    entities: list[tuple[DocumentEntity, ...] | None]

    def __init__(self, documents: Sequence[Document], options: Options) -> None:
        self.documents, self.options, self.is_raw = documents, options, documents[0].spans is None
        self.tokens, self.mentions, self.candidates = TokenTable(), MentionTable(), CandidateTable()
