"""Users give rules, and a release names its set of them."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Integer, String, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("releases", Column("rules", String(16)))
    op.create_table(
        "rules",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("kind", String(16), nullable=False),
        Column("phrase", Text),
        Column("exact_case", Boolean, nullable=False),
        Column("title", Text),
        Column("page_id", BigInteger),
        Column("into_title", Text),
        Column("into_page_id", BigInteger),
        Column("source", Text, nullable=False),
        Column("created", DateTime, nullable=False),
    )
    op.create_table(
        "rule_sets", Column("fingerprint", String(16), primary_key=True), Column("rules", JSON, nullable=False)
    )
