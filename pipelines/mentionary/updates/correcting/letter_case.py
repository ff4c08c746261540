"""Does a phrase mean something else in another case, as `US` and `us` do?"""

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.spotting.word_columns import CAPITAL
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text.codes import ALL_CAPITALS, CAPITALISED, LOWER_CASE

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
