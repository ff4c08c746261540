"""The stages of a build: the only code that knows Dask. This module itself is cheap to import."""

# The one declaration of the order. The command line and the DAGs both follow it, and then publish.
STAGES = ("ingest", "extend", "train-mentions")
