"""The per-mention method: arrays in, arrays out, no I/O."""
