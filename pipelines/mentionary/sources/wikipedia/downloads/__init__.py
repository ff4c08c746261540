"""These modules find a complete dump on the dump site, and download it."""
