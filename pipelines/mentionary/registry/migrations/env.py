"""Alembic runs this with the connection, and the transaction, that `database` hands it."""

from alembic import context

from mentionary.registry.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
