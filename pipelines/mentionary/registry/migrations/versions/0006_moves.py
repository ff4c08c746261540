"""The registry records each change of the current release."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, ForeignKey, Integer, String

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "moves",
        Column("id", Integer, primary_key=True),
        Column("kind", String(16), nullable=False),
        Column("previous", Integer, ForeignKey("releases.id")),
        Column("release", Integer, ForeignKey("releases.id"), nullable=False),
        Column("created", DateTime, nullable=False),
        Column("is_announced", Boolean, nullable=False),
    )
