"""Alembic migrations. `database` applies them when it opens a registry."""
