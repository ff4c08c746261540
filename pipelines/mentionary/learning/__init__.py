"""Small general-purpose models, which take arrays and return arrays."""
