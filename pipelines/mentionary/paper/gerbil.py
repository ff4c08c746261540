"""First paper, section 8.2: two rules for running on GERBIL, where many mentions have no model."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mentionary.arrays import Array, find_all, owners, pick
from mentionary.kb.aliases import EXACT
from mentionary.scoring.prior import priors_of
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.analyzer import Analyzer

_COMMON_VERBS = """
accept add agree allow am appear are ask be became become been began begin believe bring brought build buy call came
can carry change choose come consider continue could create decide describe did do does done expect explain fall feel
felt find follow found gave get give given go gone got grow had happen has have hear held help hold include is keep kept
knew know known learn leave let like live look lose made make mean meet might move must need offer pay provide put
ran reach read receive remain remember require run said saw say see seem seen sell send serve set shall should show sit
speak spend stand start stay stop suggest take taken talk tell think thought told took try turn understand use wait
walk want was watch went were will win would write wrote
"""


class FallBackOnTitles:
    """Sends each use of the passage in hand that has no model to the page that has it as a title or redirect."""

    def run(self, state: LinkingState) -> None:
        passage, aliases = state.passage, state.known.aliases
        uses, is_exact = (
            owners(passage.shortlist.offsets),
            pick(aliases.name_kinds, passage.shortlist.senses) & EXACT > 0,
        )
        has_exact, has_model = (
            np.bincount(uses, each)[uses] > 0 for each in (is_exact, passage.model_probabilities >= 0)
        )
        priors = is_exact * priors_of(aliases, passage.shortlist)
        shares = priors / (np.bincount(uses, priors)[uses] + 1e-12)
        passage.probabilities = np.where(has_exact & ~has_model, shares, passage.probabilities)


@dataclass(frozen=True)
class DropCommonVerbs:
    """Leaves common English verbs unlinked, unless a capital in mid-sentence makes one a name, or it was taught."""

    analyzer: Analyzer

    def run(self, state: LinkingState) -> None:
        if self.analyzer.normaliser.stemmer == "english":
            phrases = state.spans.phrases
            is_verb = (find_all(_verb_keys(self.analyzer), phrases.mentions) >= 0) & np.isin(
                phrases.shapes, (p.LOWER, p.OPENING)
            )
            for span in np.flatnonzero(is_verb).tolist():
                state.candidate_scores[span].wiki = {}


@cache
def _verb_keys(analyzer: Analyzer) -> Array:
    return np.unique([p.mention_key(analyzer.normal_form(verb)) for verb in _COMMON_VERBS.split()])
