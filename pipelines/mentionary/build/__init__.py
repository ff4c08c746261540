"""How does a dump become a release? This module declares the order of the stages, and is cheap to import."""

# The one declaration of the order: each stage, and those that it needs. The command line and the DAGs both follow it.
NEEDS = {
    "ingest": (),
    "extend": ("ingest",),
    "train-mentions": ("extend",),
    "link-graph": ("extend",),
    "embed": ("extend",),
    "weak-labels": ("train-mentions", "link-graph", "embed"),
    "train-global": ("weak-labels",),
}
STAGES = tuple(NEEDS)
# Enough for a release that links with `local`.
LOCAL_STAGES = STAGES[: STAGES.index("train-mentions") + 1]
DOCUMENT_STAGES = STAGES[len(LOCAL_STAGES) :]
