"""The HTTP service: our own routes, a page, and the protocols of GERBIL and DBpedia Spotlight."""
