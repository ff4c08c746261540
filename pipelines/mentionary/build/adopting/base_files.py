"""An export's files are copied into a home, as a base whose corpus has no partitions."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mentionary.arrays import NO_ROWS, Array, bucket_slice, chunks_of, digest, distinct, find_all, pick, text_keys
from mentionary.artefacts.builds import Build
from mentionary.corpus.page_index import PAGE_INDEX, index_pages
from mentionary.corpus.page_rows import ANNOTATIONS, BACKLINKS, INLINKS, PAGE_NAMES
from mentionary.corpus.prose import NO_PROSE, PROSE
from mentionary.corpus.titles import ARTICLE, DISAMBIGUATION, MISSING, page_keys
from mentionary.kb.aliases import ALIASES
from mentionary.kb.entities import ENTITIES
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import Override
from mentionary.kb.segments import joined_by_key
from mentionary.linking.inventory import linking_files
from mentionary.linking.snapshot import Snapshot
from mentionary.mention_models.shards import model_shard
from mentionary.storage.files import checksum, copy_file
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import write_json
from mentionary.storage.layout import changes_path
from mentionary.storage.object_store import fetched
from mentionary.storage.packs import write_pack
from mentionary.tables import Table, take, where
from mentionary.updates.catching_up.contributions import Contribution
from mentionary.updates.catching_up.page_store import scanned_texts

_TITLES_AT_ONCE = 1 << 18


def adopted_build(export: Build, home: Path, position: int | None, record: str) -> Build:
    """Returns the description of an export's base in a home. Its folders are no other build's."""
    name, state = digest(export.base_id, export.to_json()["caught_up"], position, record), export.caught_up
    return replace(
        export,
        home=home,
        buckets=max(1, export.model_shards),
        corpus_id=name,
        basis_id=name,
        id=name,
        inputs=export.inputs and replace(export.inputs, corpus=None),
        type_table=None,
        adopted=record,
        caught_up=state and replace(state, sources=[], peaks=state.counts, unmeasured=0),
    )


def store_base(export: Snapshot, build: Build, position: int | None) -> dict[str, Any]:
    """Stores all that a build would have, and returns its report. What the pages contributed is left empty."""
    if build.is_blank:
        return {"train-mentions": {"counts": {"models trained": 0, "models reused": 0}}}
    for source, target in zip(linking_files(export.build), written := linking_files(build), strict=True):
        copy_file(source, target)
    for name in build.caught_up.segments if build.caught_up else ():
        copy_file(changes_path(export.build.home, name), changes_path(build.home, name))
    counts = _counts(export.kb)
    report = {stage: {"counts": counts.get(stage, {}), "seconds": 0, "steps": {}} for stage in build.stage_folders}
    write_json(build.corpus / MANIFEST, report["ingest"] | {"files": {}})  # reading pages asks for its counts
    written += _store_pages(build, export.kb, position or 0)
    for stage, folder in build.stage_folders.items():
        files = {path.name: checksum(fetched(path)) for path in written if path.parent == folder}
        write_json(folder / MANIFEST, report[stage] | {"files": files})
    return report


def with_its_entities(kb: KnowledgeBase, override: Override) -> Override:
    """Returns an override that has the rows of all its entities, since it cannot be taught again if one goes."""
    own = override.entities
    entities = joined_by_key(own, kb.wiki_entities(distinct(override.aliases.senses, override.taught)))
    vectors = pick(override.vectors, own.rows_of(entities.keys)) if len(override.vectors) else override.vectors
    return override._replace(entities=entities, vectors=vectors)


def _counts(kb: KnowledgeBase) -> dict[str, dict[str, int]]:
    """Those that the gate and a catch-up go by."""
    entities, senses = kb.base[ENTITIES], kb.base[ALIASES].used_sense_counts()
    has_page, links = entities.page_ids > 0, int(entities.popularity.sum())
    models = sum(len(kb.base[model_shard(number)].mentions) for number in range(kb.build.model_shards))
    has_red_links = bool(entities.popularity[~has_page].any())
    return {
        "ingest": {
            "partitions": 0,
            "articles": int(has_page.sum()),
            "Wikidata ids": int(np.count_nonzero(entities.qids)),
            "words of prose": round(0.5 / np.exp(float(kb.words.log_frequency.min()))),  # an unseen word is half of one
            "links": links,
            "links to a page": 0 if has_red_links else links,
        },
        "extend": {
            "entities": len(has_page),
            "original annotations": int(kb.base[ALIASES].link_counts.sum()),
            "mentions with one sense": int(np.sum(senses == 1)),
            "mentions with several senses": int(np.sum(senses > 1)),
            "mentions known only as names": int(np.sum(senses == 0)),
        },
        "train-mentions": {"models trained": 0, "models reused": models},
    }


def _store_pages(build: Build, kb: KnowledgeBase, position: int) -> list[Path]:
    pages = _pages(kb, position)
    write_pack(PAGE_INDEX.path(build), index_pages(pages, pages, frozenset(), position))
    redirects = where(pages, pages["redirect"] != 0)
    backlinks = {"title": redirects["redirect"], "article": page_keys(redirects["page_id"])}
    backlinks = BACKLINKS.as_stored(backlinks | {"is_redirect": redirects["redirect"] != 0})
    none = Contribution(build, kb.wiki, scanned_texts(build, [], []), NO_ROWS)
    none.annotate(kb.wiki)
    write_pack(PROSE.path(build), NO_PROSE)
    files = [PAGE_INDEX.path(build), PROSE.path(build)]
    for bucket in range(build.buckets):
        own = bucket_slice(backlinks["title"], bucket, build.buckets)
        files.append(BACKLINKS.write(build, bucket, take(backlinks, np.arange(own.start, own.stop))))
        for kind, rows in (ANNOTATIONS, none.annotations), (INLINKS, none.inlinks), (PAGE_NAMES, none.names):
            files.append(kind.write(build, bucket, rows | {"partition": np.zeros(0, np.int32)}))
    return files


def _pages(kb: KnowledgeBase, position: int) -> Table:
    """Returns a page for each title. One that is no article's gets an id that no wiki has, until its own page comes."""
    titles = kb.wiki.title_stack().merged().table
    titles = where(titles, np.isin(titles["status"], (ARTICLE, MISSING, DISAMBIGUATION)))
    keys = distinct(titles["entity"][titles["status"] == ARTICLE])
    parts = [_articles(kb, own) for own in chunks_of(keys, _TITLES_AT_ONCE)]
    own_titles, page_ids, qids = (
        pick(np.concatenate(each), find_all(keys, titles["entity"])) for each in zip(*parts, strict=True)
    )
    is_article, size = own_titles == titles["key"], len(titles["key"])
    targets = np.where(titles["status"] == ARTICLE, own_titles, titles["entity"])
    return {
        "key": titles["key"],
        "page_id": np.where(is_article, page_ids, -1 - np.arange(size)),
        "redirect": targets * ~is_article,
        "is_disambiguation": titles["status"] == DISAMBIGUATION,
        "qid": qids * is_article,
        "revision": np.zeros(size, np.int64),
        "edited": np.full(size, position),
        "text_hash": np.zeros(size, np.int64),
        "place": np.arange(size),
    }


def _articles(kb: KnowledgeBase, keys: Array) -> tuple[Array, Array, Array]:
    """Returns the key of the title, the page id and the Wikidata id of some entities."""
    entities, site = kb.wiki_entities(keys), kb.build.live_site
    titles = text_keys([site.article_title(each) or each for each in entities.titles(np.arange(len(entities.keys)))])
    rows = entities.rows_of(keys)
    return pick(titles, rows), pick(entities.page_ids, rows), pick(entities.qids, rows)
