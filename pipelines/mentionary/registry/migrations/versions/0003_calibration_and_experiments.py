"""A release can be adapted to a user's domain, and experiments are recorded."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, ForeignKey, Integer, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("releases", Column("adapted", JSON))
    op.create_table(
        "experiments",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False),
        Column("release", Integer, ForeignKey("releases.id"), nullable=False),
        Column("settings", JSON, nullable=False),
        Column("rows", JSON, nullable=False),
        Column("created", DateTime, nullable=False),
    )
