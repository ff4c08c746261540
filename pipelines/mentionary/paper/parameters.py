"""The sizes in which the default document model and the paper preset's differ."""

from typing import NamedTuple


class Design(NamedTuple):
    dimensions: int
    side_words: int
    best_words: int  # those of the window that the local score attends to
    rate: float
    groups_an_update: int
    updates_a_round: int


DEFAULT = Design(96, 25, 15, 0.003, 16, 250)
PAPER = Design(300, 50, 25, 0.001, 1, 4000)
