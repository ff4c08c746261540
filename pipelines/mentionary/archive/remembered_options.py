"""The options that documents were added with are kept in a form that holds in every later release."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

from mentionary.arrays import digest
from mentionary.core.options import Options, checked_options, methods_of
from mentionary.errors import Damaged
from mentionary.kb.entity_names import EntityNamer
from mentionary.linking.linker import Linker
from mentionary.linking.snapshot import Snapshot
from mentionary.phases.document_entities import checked_types
from mentionary.records import Method, Reference, Spot
from mentionary.storage.delta_table import DeltaFolder


class RememberedOptions(NamedTuple):
    """Those of `Linker.link`, but for `markup`, which is each document's own. None is as the release has it."""

    method: Method | None = None
    spot: Spot = "all"
    threshold: float | None = None
    top_k: int = 0
    explain: bool = False
    type: list[str] | None = None
    only: list[Reference] | Literal["catalogue"] | None = None
    under: list[Reference] | None = None
    entities: bool = False

    @classmethod
    def of(cls, snapshot: Snapshot, given: Mapping[str, Any]) -> Self:
        """Returns the options that a user gives, or raises the error that linking would."""
        options, namer = cls(**given), EntityNamer(snapshot.kb)
        Linker(0, snapshot).link_many([], **given)

        def references(names: Any) -> Any:
            names = [names] if isinstance(names, str) else names
            return None if names is None else [namer.named(name).reference for name in sorted(set(map(str, names)))]

        types = checked_types(snapshot.kb, options.type)
        return options._replace(
            threshold=None if options.threshold is None else float(options.threshold),
            type=None if types is None else sorted(types),
            only="catalogue" if given.get("only") in ("catalogue", ["catalogue"]) else references(options.only),
            under=references(options.under),
        )

    @classmethod
    def load(cls, table: DeltaFolder, name: str) -> Self:
        """Returns those that a row names."""
        if (stored := table.get(_path(name))) is None:
            raise Damaged(f"{table.location}/{_path(name)} is missing. Restore it from a backup.")
        return cls(**json.loads(stored))

    @property
    def name(self) -> str:
        """Rows refer to them by this, since a watch list may be long."""
        return digest(self._asdict())

    def save(self, table: DeltaFolder) -> None:
        table.put(_path(self.name), json.dumps(self._asdict()).encode())

    def applied_to(self, snapshot: Snapshot) -> Options:
        """Returns what they mean in one release. An entity is followed through moves and merges."""
        kb, threshold = snapshot.kb, snapshot.threshold if self.threshold is None else self.threshold

        def keys(references: Any) -> Any:
            if not isinstance(references, list):
                return references
            return frozenset(kb.merged_key(kb.entity_key(*each)) for each in references)

        checked = checked_options(
            methods_of(snapshot.build), self.method, self.spot, threshold, self.top_k, self.explain
        )
        types = None if self.type is None else frozenset(self.type)
        return checked._replace(entities=self.entities, types=types, only=keys(self.only), under=keys(self.under))


def _path(name: str) -> str:
    return f"_options/{name}.json"
