"""A release has changed pages, the time up to which it has them all, and files that its overrides are packed in."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("releases", Column("caught_up", JSON))
    op.add_column("releases", Column("position", BigInteger))
    op.add_column("releases", Column("packed_overrides", JSON))
