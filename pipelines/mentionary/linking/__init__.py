"""From text to links: spotting, candidates, ranking and coreference, over one release."""
