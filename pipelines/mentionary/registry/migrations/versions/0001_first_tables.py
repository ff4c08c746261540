"""The first tables."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, DateTime, Float, ForeignKey, Integer, String, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "dumps",
        Column("id", String(16), primary_key=True),
        Column("wiki", Text, nullable=False),
        Column("files", JSON, nullable=False),
        Column("created", DateTime, nullable=False),
    )
    op.create_table(
        "bases",
        Column("id", String(16), primary_key=True),
        Column("dump", String(16), ForeignKey("dumps.id"), nullable=False),
        Column("build", JSON, nullable=False),
        Column("threshold", Float, nullable=False),
        Column("report", JSON, nullable=False),
        Column("created", DateTime, nullable=False),
    )
    op.create_table(
        "releases",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("kind", String(16), nullable=False),
        Column("parent", Integer, ForeignKey("releases.id")),
        Column("base", String(16), ForeignKey("bases.id"), nullable=False, index=True),
        Column("line", Integer, nullable=False, index=True),
        Column("created", DateTime, nullable=False),
        Column("models_trained", Integer, nullable=False),
        Column("models_reused", Integer, nullable=False),
        Column("note", Text, nullable=False),
    )
    op.create_table(
        "pointer",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("release", Integer, ForeignKey("releases.id")),
    )
    op.create_table(
        "runs",
        Column("id", Integer, primary_key=True),
        Column("dump", String(16), ForeignKey("dumps.id"), nullable=False),
        Column("status", String(16), nullable=False),
        Column("plan", JSON, nullable=False),
        Column("report", JSON, nullable=False),
        Column("error", Text),
        Column("release", Integer, ForeignKey("releases.id")),
        Column("created", DateTime, nullable=False),
        Column("updated", DateTime, nullable=False),
    )
    op.create_table(
        "lineage",
        Column("line", Integer, primary_key=True),
        Column("ancestor", Integer, primary_key=True),
        Column("last_release", Integer, nullable=False),
    )
    op.create_table(
        "overrides",
        Column("line", Integer, primary_key=True),
        Column("mention", BigInteger, primary_key=True),
        Column("release", Integer, ForeignKey("releases.id"), primary_key=True),
        Column("fingerprint", String(16)),
        Column("spotting", JSON),
        Column("examples", JSON, nullable=False),
        Column("undo_to", Integer, ForeignKey("releases.id")),
    )
    op.create_table(
        "model_versions",
        Column("mention", BigInteger, primary_key=True),
        Column("fingerprint", String(16), primary_key=True),
        Column("text", Text, nullable=False),
        Column("senses", Integer, nullable=False),
        Column("annotations", Integer, nullable=False),
        Column("examples", Integer, nullable=False),
        Column("accuracy", Float),
        Column("prior_accuracy", Float),
        Column("base", String(16), ForeignKey("bases.id"), nullable=False),
        Column("release", Integer, ForeignKey("releases.id")),
    )
    op.create_table(
        "example_texts",
        Column("digest", String(64), primary_key=True),
        Column("text", Text, nullable=False),
    )
    op.create_table(
        "examples",
        Column("id", Integer, primary_key=True),
        Column("digest", String(64), nullable=False, unique=True),
        Column("text", String(64), ForeignKey("example_texts.digest"), nullable=False),
        Column("start", Integer, nullable=False),
        Column("end", Integer, nullable=False),
        Column("title", Text),
        Column("page_id", BigInteger),
        Column("mention", BigInteger, nullable=False, index=True),
        Column("source", Text, nullable=False),
        Column("created", DateTime, nullable=False),
    )
    op.execute("INSERT INTO pointer (id) VALUES (1)")
