"""The tables, as the newest migration leaves them."""

import sqlalchemy as sa
from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Float, ForeignKey, Integer, String, Table, Text

HEAD = "0008"
metadata = sa.MetaData()

# One row, which names the current release, and the registry itself.
pointer = Table(
    "pointer",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("release", ForeignKey("releases.id")),
    Column("registry", String(40)),
)

dumps = Table(
    "dumps",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("wiki", Text, nullable=False),
    Column("files", JSON, nullable=False),
    Column("created", DateTime, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("dump", ForeignKey("dumps.id"), nullable=False),
    Column("status", String(16), nullable=False),
    Column("plan", JSON, nullable=False),
    Column("report", JSON, nullable=False),
    Column("error", Text),
    Column("release", ForeignKey("releases.id")),
    Column("created", DateTime, nullable=False),
    Column("updated", DateTime, nullable=False),
)

bases = Table(
    "bases",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("dump", ForeignKey("dumps.id"), nullable=False),
    Column("build", JSON, nullable=False),
    Column("threshold", Float, nullable=False),
    Column("report", JSON, nullable=False),
    Column("created", DateTime, nullable=False),
)

# A line is an unbranched run of releases on one base, named by its first. An update after a rollback starts one.
releases = Table(
    "releases",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("kind", String(16), nullable=False),
    Column("parent", ForeignKey("releases.id")),
    Column("base", ForeignKey("bases.id"), nullable=False, index=True),
    Column("line", Integer, nullable=False, index=True),
    Column("created", DateTime, nullable=False),
    Column("models_trained", Integer, nullable=False),
    Column("models_reused", Integer, nullable=False),
    Column("note", Text, nullable=False),
    Column("status", String(16), nullable=False, server_default="published"),
    Column("pinned", Boolean, nullable=False, server_default=sa.false()),
    Column("gate", JSON),
    Column("adapted", JSON),
    Column("rules", String(16)),  # the fingerprint of its rule set
    Column("catalogue", String(16)),  # the fingerprint of its catalogue's file
    Column("caught_up", JSON(none_as_null=True)),  # its segments of changed pages
    Column("position", BigInteger),  # up to when it has all the wiki's changes. It moves on while there are none.
    Column("packed_overrides", JSON(none_as_null=True)),  # the fingerprints of the files with a copy of them
)

# Each change of the pointer. `is_announced` says that Airflow has emitted its event.
moves = Table(
    "moves",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", String(16), nullable=False),
    Column("previous", ForeignKey("releases.id")),
    Column("release", ForeignKey("releases.id"), nullable=False),
    Column("created", DateTime, nullable=False),
    Column("is_announced", Boolean, nullable=False),
)

# The releases of `line` see the overrides that the line `ancestor` wrote up to `last_release`.
lineage = Table(
    "lineage",
    metadata,
    Column("line", Integer, primary_key=True),
    Column("ancestor", Integer, primary_key=True),
    Column("last_release", Integer, nullable=False),
)

overrides = Table(
    "overrides",
    metadata,
    Column("line", Integer, primary_key=True),
    Column("mention", BigInteger, primary_key=True),
    Column("release", ForeignKey("releases.id"), primary_key=True),
    Column("fingerprint", String(16)),
    Column("spotting", JSON),
    Column("examples", JSON, nullable=False),
    Column("undo_to", ForeignKey("releases.id")),
    Column("choice", JSON(none_as_null=True)),  # if it holds a version that a user chose in place of the base's
)

# A version's settings are its base's. `release` is set for those that an override or changed pages brought.
model_versions = Table(
    "model_versions",
    metadata,
    Column("mention", BigInteger, primary_key=True),
    Column("fingerprint", String(16), primary_key=True),
    Column("text", Text, nullable=False),
    Column("senses", Integer, nullable=False),
    Column("annotations", Integer, nullable=False),
    Column("examples", Integer, nullable=False),
    Column("accuracy", Float),
    Column("prior_accuracy", Float),
    Column("base", ForeignKey("bases.id"), nullable=False),
    Column("release", ForeignKey("releases.id")),
)

example_texts = Table(
    "example_texts",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("text", Text, nullable=False),
)

examples = Table(
    "examples",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("text", ForeignKey("example_texts.digest"), nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("title", Text),
    Column("page_id", BigInteger),
    Column("mention", BigInteger, nullable=False, index=True),
    Column("source", Text, nullable=False),
    Column("created", DateTime, nullable=False),
    Column("catalogue_id", Text),
    Column("is_unmarked", Boolean, nullable=False, server_default=sa.false()),
)

rules = Table(
    "rules",
    metadata,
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
    Column("catalogue_id", Text),
    Column("into_catalogue_id", Text),
)

# The ids of the rules that are active together, the oldest first. The fingerprint names their compiled file.
rule_sets = Table(
    "rule_sets",
    metadata,
    Column("fingerprint", String(16), primary_key=True),
    Column("rules", JSON, nullable=False),
)

experiments = Table(
    "experiments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("release", ForeignKey("releases.id"), nullable=False),
    Column("settings", JSON, nullable=False),
    Column("rows", JSON, nullable=False),
    Column("created", DateTime, nullable=False),
)
