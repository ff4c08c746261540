"""The document-level method: arrays in, arrays out, no I/O."""
