"""An entity's facts are its type, its description and its commonest other names."""

from mentionary.artefacts.artefact import Artefact
from mentionary.records import TYPES
from mentionary.storage.packs import read_pack

# A row for each row of the entity table: `type`, and the strings `description` and `aliases`.
ENTITY_FACTS = Artefact("train-mentions", lambda build: build.models / "entity-facts.pack", read_pack)
# The column `type` has a place in this.
STORED_TYPES = *TYPES, None
NO_TYPE = len(TYPES)
NAME_SEPARATOR = "\n"
