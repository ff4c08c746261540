"""First paper, sections 4.1 and 7: the similarities to each part of a page, and the trees of a pruner."""

SIMILARITIES = 4
TREES = 30
