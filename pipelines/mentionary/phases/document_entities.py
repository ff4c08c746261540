"""What a document is about, and which of its links were asked for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from math import exp, log1p

from mentionary.core.batch import Batch, Subject
from mentionary.core.options import Options
from mentionary.entity_types.type_model import type_model_of
from mentionary.errors import MentionaryError
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.records import TYPES, DocumentEntity, Link, qualified_id, standard_type

# A news story names its subjects early, and often. These weights are set by hand.
_LEAD_CHARACTERS, _LEAD_WEIGHT = 400, 1.0
_CONCEPT_WEIGHT, _SCALE = 0.5, 0.5
_LINEAGES_HELD = 1 << 15


def subjects_of(links: Sequence[Link], keys: Sequence[int | None]) -> list[Subject]:
    """Returns the distinct entities and unknown names, the most salient first. Links with one key are about one.

    A link with no key names nothing.
    """
    groups = defaultdict[tuple[bool, int], list[Link]](list)
    for link, key in zip(links, keys, strict=True):
        if key is not None:
            groups[link.title is None, key].append(link)
    found = (Subject(_entity(own), NIL_KEY if is_unknown else key, own) for (is_unknown, key), own in groups.items())
    return sorted(found, key=lambda each: -each.entity.salience)


def _entity(links: list[Link]) -> DocumentEntity:
    first = min(links, key=lambda link: link.start)
    weight = log1p(len(links)) + _LEAD_WEIGHT * exp(-first.start / _LEAD_CHARACTERS)
    salience = round(1 - exp(-_SCALE * weight * (_CONCEPT_WEIGHT if first.type == "concept" else 1)), 4)
    name = " ".join(max((link.mention for link in links), key=len).split())
    facts = first.page_id, first.qid, first.url, first.type, first.catalogue_id
    return DocumentEntity(first.title, name, *facts, len(links), salience, first.catalogue)


class Sieve:
    """Drops the links and the entities that the options leave out. All of them had a part in deciding the rest."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._lineage = lru_cache(_LINEAGES_HELD)(partial(_lineage_of, kb))

    def keep_wanted(self, batch: Batch) -> None:
        """Leaves a batch with what was asked for."""
        options = batch.options
        # Unknown names were only kept to be listed.
        if options.entities and batch.is_raw and options.spot == "all" and not options.keeps_unknown:
            batch.links = [tuple(link for link in own if link.title is not None) for own in batch.links]
        if options.types is not None or options.only is not None or options.under is not None:
            is_wanted = partial(self._is_wanted, options)
            batch.links = [tuple(filter(is_wanted, own)) for own in batch.links]
            batch.subjects = [[each for each in own if is_wanted(each.entity)] for own in batch.subjects]

    def _is_wanted(self, options: Options, found: Link | DocumentEntity) -> bool:
        if options.types is not None and (found.type or "").lower() not in options.types:
            return False
        if options.only == "catalogue" and found.catalogue_id is None:
            return False
        if options.under is None and not isinstance(options.only, frozenset):
            return True
        lineage = self._lineage(found.title, found.page_id, found.catalogue, found.catalogue_id)
        if isinstance(options.only, frozenset) and lineage[0] not in options.only:
            return False
        return options.under is None or not options.under.isdisjoint(lineage)


def _lineage_of(
    kb: KnowledgeBase, title: str | None, page_id: int | None, catalogue: str | None, id: str | None
) -> list[int]:
    return kb.lineage(kb.entity_key(title, page_id, id and qualified_id(catalogue, id)))


def known_types(kb: KnowledgeBase) -> dict[str, str]:
    """Returns the types that a release's entities may have, each by its spelling in lower case."""
    has_types = type_model_of(kb.base) is not None or not kb.has_wiki
    listed = filter(None, kb.catalogue.types if kb.catalogue else ())
    return {each.lower(): each for each in (*(TYPES if has_types else ()), *listed)}


def checked_types(kb: KnowledgeBase, given: str | Iterable[str] | None) -> frozenset[str] | None:
    """Returns the types that a user asks for, in lower case. One string may have several, with commas between."""
    if given is None:
        return None
    known, parts = known_types(kb), [given] if isinstance(given, str) else given
    names = (name for part in parts for name in ([part] if part.lower() in known else part.split(",")))
    wanted = frozenset(standard_type(name).lower() for name in names)
    for name in sorted(wanted - known.keys()):
        if name not in TYPES:
            raise MentionaryError(f"There is no type {name!r:.40}. Use {', '.join(known.values() or TYPES):.300}.")
        raise MentionaryError("This release has no types. Build again, with --types FILE if its language has no seeds.")
    return wanted
