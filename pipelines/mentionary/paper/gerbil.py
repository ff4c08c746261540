"""First paper, section 8.2: two rules for running on GERBIL, where many mentions have no model."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mentionary.arrays import Array, find_all, owners, pick
from mentionary.core.passages import Passages
from mentionary.core.precedence import WITHDRAWN
from mentionary.kb.aliases import EXACT
from mentionary.ranking.prior import priors_of
from mentionary.text import phrases as p
from mentionary.text.analyzer import Analyzer
from mentionary.text.codes import LOWER, OPENING

_COMMON_VERBS = """
accept add agree allow am appear are ask be became become been began begin believe bring brought build buy call came
can carry change choose come consider continue could create decide describe did do does done expect explain fall feel
felt find follow found gave get give given go gone got grow had happen has have hear held help hold include is keep kept
knew know known learn leave let like live look lose made make mean meet might move must need offer pay provide put
ran reach read receive remain remember require run said saw say see seem seen sell send serve set shall should show sit
speak spend stand start stay stop suggest take taken talk tell think thought told took try turn understand use wait
walk want was watch went were will win would write wrote
"""


def fall_back_on_titles(passages: Passages) -> None:
    """A scorer, which sends each use that has no model to the page that has it as a title or redirect."""
    uses = owners(passages.shortlist.offsets)
    is_exact = pick(passages.batch.known.aliases.name_kinds, passages.shortlist.senses) & EXACT > 0
    has_exact, has_model = (np.bincount(uses, each)[uses] > 0 for each in (is_exact, passages.model_probabilities >= 0))
    priors = is_exact * priors_of(passages)
    shares = priors / (np.bincount(uses, priors)[uses] + 1e-12)
    passages.probabilities = np.where(has_exact & ~has_model, shares, passages.probabilities)


@dataclass(frozen=True)
class DropCommonVerbs:
    """A scorer, which leaves common English verbs unlinked, unless a capital in mid-sentence makes one a name."""

    analyzer: Analyzer

    def __call__(self, passages: Passages) -> None:
        if self.analyzer.normaliser.stemmer == "english":
            phrases = passages.phrases
            is_verb = (find_all(_verb_keys(self.analyzer), phrases.mentions) >= 0) & np.isin(
                phrases.shapes, (LOWER, OPENING)
            )
            passages.probabilities[is_verb[owners(passages.shortlist.offsets)]] = WITHDRAWN


@cache
def _verb_keys(analyzer: Analyzer) -> Array:
    return np.unique([p.mention_key(analyzer.normal_form(verb)) for verb in _COMMON_VERBS.split()])
