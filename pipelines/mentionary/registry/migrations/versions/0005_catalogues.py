"""A release names its catalogue, and examples and rules may name an entity of that by its id."""

from alembic import op
from sqlalchemy import Column, String, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("releases", Column("catalogue", String(16)))
    op.add_column("examples", Column("catalogue_id", Text))
    op.add_column("rules", Column("catalogue_id", Text))
    op.add_column("rules", Column("into_catalogue_id", Text))
