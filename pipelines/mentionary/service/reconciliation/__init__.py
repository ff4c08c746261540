"""OpenRefine's reconciliation protocol, in version 0.2."""
