"""A release can be refused by the gate, pinned, or removed by a cleanup."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, String, false

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("releases", Column("status", String(16), nullable=False, server_default="published"))
    op.add_column("releases", Column("pinned", Boolean, nullable=False, server_default=false()))
    op.add_column("releases", Column("gate", JSON))
