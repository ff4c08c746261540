"""One release as memory-mapped files: a base, and the overrides that stand in for some of its mentions."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.artefacts.basis import Basis
from mentionary.artefacts.builds import Build
from mentionary.candidates.title_search import TitleIndex
from mentionary.errors import Damaged
from mentionary.kb.aliases import dictionary_path
from mentionary.kb.entities import entities_path, title_index_path
from mentionary.kb.overrides import NO_MODEL, Override, load_override, override_path
from mentionary.learning.mlp import Ranker
from mentionary.linking.inventory import linking_files
from mentionary.paper.pruner import split_off
from mentionary.registry.rows import Adaptation, OverrideRef, Spotting
from mentionary.scoring.calibration_files import load_calibration
from mentionary.scoring.coherence.coherence_files import Coherence
from mentionary.scoring.mention_models.shards import Models
from mentionary.scoring.ranker import load_ranker
from mentionary.spotting.lexicon import chances_path, reach_path
from mentionary.spotting.link_probability import Lexicon, extend_reach, new_reach
from mentionary.steps.options import methods_of
from mentionary.storage.files import damaged, read_pack
from mentionary.storage.object_store import fetched, url_behind
from mentionary.tables import Table, concatenate, take
from mentionary.text.analyzer import analyzer_for
from mentionary.text.phrases import SHAPES

_NO_KEYS = np.zeros(0, np.int64)
# Further ones are read when first used, so that opening a release stays quick.
_OVERRIDES_HELD = 500


class Known(NamedTuple):
    """What a release knows of the mentions of one text."""

    entries: Table
    entities: Table
    overrides: dict[int, Override]


class Snapshot:
    def __init__(self, build: Build, overrides: Mapping[int, OverrideRef], adapted: Adaptation | None = None) -> None:
        self.build, self._adapted = build, adapted
        self.adjustments = adapted["methods"] if adapted else {}
        self._calibration = cache(partial(load_calibration, build))
        self.analyzer = analyzer_for(build.site.language)
        self.basis = Basis(build.basis)
        self.words = self.basis.words
        self.coherence = Coherence(build)
        self.dictionary = read_pack(dictionary_path(build))
        self.entities = read_pack(entities_path(build))
        self._models = Models(build)
        self.references = overrides
        self._overridden = np.array(sorted(overrides), np.int64)
        self._loaded: dict[int, Override] = {}

    def to_json(self) -> dict[str, Any]:
        """All that the registry says of it."""
        overrides = [[mention, *each] for mention, each in self.references.items()]
        return {"build": self.build.to_json(), "overrides": overrides, "adapted": self._adapted}

    @classmethod
    def from_json(cls, home: Path, stored: dict[str, Any]) -> Self:
        overrides = {
            mention: OverrideRef(fingerprint, Spotting(*spotting), examples)
            for mention, fingerprint, spotting, examples in stored["overrides"]
        }
        return cls(Build.from_json(home, stored["build"]), overrides, stored["adapted"])

    def files(self) -> list[Path]:
        """All that linking reads."""
        overrides = {override_path(self.build.home, each.fingerprint) for each in self.references.values()}
        return [*linking_files(self.build), *sorted(overrides)]

    def held(self) -> Self:
        """Opens its files now, so that it outlives their cleanup, and needs no store. A damaged one fails when used."""
        for path in self.files() if url_behind(self.build.home) else ():
            try:
                fetched(path)
            except OSError as error:
                raise damaged(path, error) from error
        build, parts = self.build, [(self, "lexicon"), (self.basis, "articles")]
        parts += [(self, "ranker")] * (build.recipe.preset != "paper") + [(self, "title_index")] * build.searches_titles
        parts += [(self.basis, "habits spotter")] * build.reads_raw_text
        parts += [(self.coherence, "graph words entities network join")] * bool(build.inputs)
        openers: list[Callable[[], object]] = [
            *(partial(getattr, part, name) for part, names in parts for name in names.split()),
            *(partial(self._calibration, method) for method in methods_of(build)),
            *(partial(self._models.shard, number) for number in range(build.model_shards)),
            *(partial(self.override, mention) for mention in islice(self.references, _OVERRIDES_HELD)),
        ]
        for opener in openers:
            with suppress(Damaged):
                opener()
        return self

    @property
    def threshold(self) -> float:
        if self._adapted:
            return self._adapted["threshold"]
        return self._calibration("full" if self.build.inputs else "local")[1]

    def calibrator(self, method: str) -> Ranker | None:
        return self._calibration(method)[0]

    @cached_property
    def ranker(self) -> Ranker:
        return load_ranker(self.build)

    @cached_property
    def title_index(self) -> TitleIndex:
        return TitleIndex(**read_pack(title_index_path(self.build)))

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(
            self.dictionary["key"], **read_pack(chances_path(self.build)), **read_pack(reach_path(self.build))
        )

    @cached_property
    def override_lexicon(self) -> Lexicon:
        rows = [self.references[key].spotting for key in self._overridden.tolist()]
        reach = new_reach(len(rows))
        extend_reach(
            reach, np.array([row.head for row in rows], np.int64), np.array([row.length for row in rows], np.uint8)
        )
        chances = np.array([row.chances for row in rows], np.uint8).reshape(-1, SHAPES)
        return Lexicon(self._overridden, chances, np.array([row.is_proper for row in rows], bool), reach)

    def knows(self, mentions: Array) -> Array:
        return (find_all(self.dictionary["key"], mentions) >= 0) | self.is_overridden(mentions)

    def is_overridden(self, mentions: Array) -> Array:
        return find_all(self._overridden, mentions) >= 0

    def override(self, mention: int) -> Override | None:
        if mention in self.references and mention not in self._loaded:
            self._loaded[mention] = load_override(self.build.home, self.references[mention].fingerprint)
        return self._loaded.get(mention)

    def model(self, mention: int) -> Array:
        return split_off(self.stored_model(mention))[0]

    def stored_model(self, mention: int) -> Array:
        """With its pruner, if it has one."""
        found = self.override(mention) or self._models.get(mention)
        return found.model if found else NO_MODEL

    def gather(self, mentions: Array, more_entities: Array = _NO_KEYS) -> Known:
        """The base's own tables, unless an override applies: then small copies with its rows swapped in."""
        keys = sorted(self.references.keys() & mentions.tolist())
        overrides = {key: override for key in keys if (override := self.override(key))}
        if not overrides:
            return Known(self.dictionary, self.entities, {})
        entries = _merged(*(each.entry for each in overrides.values()), _rows(self.dictionary, mentions))
        wanted = np.concatenate(
            [entries["senses"], more_entities.ravel(), *(each.taught for each in overrides.values())]
        )
        entities = _merged(_rows(self.entities, wanted), *(each.entities for each in overrides.values()))
        return Known(entries, entities, overrides)


def _rows(table: Table, keys: Array) -> Table:
    rows = find_all(table["key"], np.unique(keys))
    return take(table, rows[rows >= 0])


def _merged(*tables: Table) -> Table:
    """Sorted by key. Of two rows with one key, the earlier table's wins."""
    joined = concatenate(tables)
    return take(joined, np.unique(joined["key"], return_index=True)[1])
