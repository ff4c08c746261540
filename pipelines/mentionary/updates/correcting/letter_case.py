"""Does a phrase mean something else in another case, as `US` and `us` do?"""

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.spotting.word_columns import CAPITAL
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text.codes import ALL_CAPITALS, CAPITALISED, LOWER_CASE
from mentionary.text.languages.frequencies import SMALL_WORD, zipf_in

# Shares of a word's uses that have a capital.
_ONLY_A_NAME, _OFTEN_A_NAME = 0.98, 0.4


def case_matters(kb: KnowledgeBase, phrase: str, if_unseen: bool = True) -> bool:
    """Tells whether a rule for a phrase should hold only for its own spelling.

    Capitals matter unless a word hardly ever comes without, and `if_unseen` says so for words that the wiki lacks.
    Lower case matters in words that are often a name, and in the small words that an acronym may spell.
    """
    analysis, statistics = kb.analyzer.analyze(phrase), kb.base[WORD_STATISTICS]
    words, cases = analysis.tokens.vocabulary[analysis.tokens.codes], analysis.tokens.cases
    shares, is_seen = statistics.of(words)[:, CAPITAL], ~statistics.are_unseen(words)
    if (has_capital := (cases == CAPITALISED) | (cases == ALL_CAPITALS)).any():
        return bool(((is_seen | if_unseen) & (shares < _ONLY_A_NAME))[has_capital].all())
    if not (is_lower := cases == LOWER_CASE).any():
        return False
    return phrase in kb.build.site.facts.function_words or bool((is_seen & (shares >= _OFTEN_A_NAME))[is_lower].all())


def is_ordinary_in_lower_case(kb: KnowledgeBase, phrase: str) -> bool:
    """Tells whether a rule that was typed with capitals would mostly take an everyday word, as one for `US` would.

    That is one of the language's commonest words, or one in capitals that the wiki mostly writes without.
    """
    if phrase == phrase.lower() or not phrase.isalpha():
        return False
    return zipf_in(kb.build.site.language)(phrase) >= SMALL_WORD or (phrase.isupper() and _is_seldom_a_name(kb, phrase))


def _is_seldom_a_name(kb: KnowledgeBase, word: str) -> bool:
    words, statistics = kb.analyzer.vocabulary_of([word]), kb.base[WORD_STATISTICS]
    return not statistics.are_unseen(words)[0] and statistics.of(words)[0, CAPITAL] < _OFTEN_A_NAME
