"""The names of the stages, where the DAG files that users have deployed look for them."""

from mentionary.build import DOCUMENT_STAGES, STAGES

__all__ = ["DOCUMENT_STAGES", "STAGES"]
