"""A release may have caught up with changed pages, and knows up to when it has the wiki's changes."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("releases", Column("caught_up", JSON))
    op.add_column("releases", Column("position", BigInteger))
