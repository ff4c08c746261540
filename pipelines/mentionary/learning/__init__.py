"""These modules fit small general-purpose models. They take arrays and return arrays."""
