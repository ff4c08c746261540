"""A page's new state, as a file or the wiki itself gives it."""

from typing import NamedTuple

from mentionary.sources.wikipedia.dump_pages import Page


class PageChange(NamedTuple):
    """The state of one page. What is None stays as it was, or follows from the text."""

    page: Page
    is_gone: bool = False  # deleted, or no longer among the articles
    observed: int = 0  # when the wiki said that this is its current state. A file does not say so.
    qid: int | None = None
    is_disambiguation: bool | None = None

    @property
    def recency(self) -> tuple[int, int, int]:
        """Sorts the states of one page, or of the pages that claim one title, the oldest first."""
        return self.observed, self.page.revision, self.page.edited
