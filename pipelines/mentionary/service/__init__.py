"""The HTTP service has our own routes, a page, and the protocols of GERBIL and DBpedia Spotlight."""
