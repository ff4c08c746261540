"""The protocols of other linkers, so that their clients work: GERBIL's and DBpedia Spotlight's."""
