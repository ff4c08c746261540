"""How are files kept? They appear whole or not at all, on a disk or in an object store, and carry checksums."""
