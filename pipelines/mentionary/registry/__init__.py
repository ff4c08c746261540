"""The registry: the only code that knows SQL. Rows leave it as the plain objects of `records`."""
