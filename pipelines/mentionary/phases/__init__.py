"""How is a batch linked? A module for each phase: read, detect, retrieve, score, resolve, decide and emit."""
