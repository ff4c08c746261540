"""The first step of every method reads the text."""

from dataclasses import dataclass

from mentionary.steps.state import LinkingState
from mentionary.text.analyzer import Analyzer


@dataclass(frozen=True)
class ReadText:
    """Cuts the document into tokens."""

    analyzer: Analyzer

    def run(self, state: LinkingState) -> None:
        state.analysis = self.analyzer.analyze(state.document.text)
