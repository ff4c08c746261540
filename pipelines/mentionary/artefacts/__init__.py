"""The stored artefacts, a module each: where their files are, and how to read them."""
