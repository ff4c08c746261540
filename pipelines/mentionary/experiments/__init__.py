"""The two papers' tables and figures, rerun on a user's dump. Their names alone are cheap to import."""

# Each experiment, and where its paper has it.
FIRST_PAPER = {
    "senses": "Figure 1",
    "words": "Table 3",
    "classifiers": "Table 4",
    "pruners": "Table 5",
    "thresholds": "Table 6",
    "by-senses": "Figure 2",
}
SECOND_PAPER = {"supervision": "Table 2", "ablations": "Table 3", "candidates": "Figure 4", "documents": "Figure 5"}
