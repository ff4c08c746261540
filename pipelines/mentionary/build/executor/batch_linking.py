"""Any number of documents are linked into one file: in chunks, on Dask if there are many, and resumably."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.errors import MentionaryError
from mentionary.extras import has
from mentionary.io.result_files import join_parts
from mentionary.linking.linker import Linker
from mentionary.records import Document
from mentionary.settings import Settings
from mentionary.storage.files import writing
from mentionary.storage.locks import locked

CHUNK_DOCUMENTS, _CHUNK_CHARACTERS = 500, 250_000
# Fewer are done before workers would have started.
_CHUNKS_FOR_DASK = 8


def link_to_file(
    linker: Linker,
    identity: object,
    documents: Iterable[Document],
    options: dict[str, Any],
    output: Path,
    settings: Settings,
    progress: Callable[[int], None],
    log: Callable[[str], None],
) -> int:
    """Writes the results, and returns their number. A finished chunk is known by its input and `identity`."""
    if output.is_dir():
        raise MentionaryError(f"{output} is a folder. Give a file that ends in .jsonl, .parquet or .csv.")
    folder, parts, done = output.with_name(f".{output.name}.parts"), list[Path](), 0

    def unfinished() -> Iterator[tuple[Any, ...]]:
        nonlocal done
        for chunk in _chunks(documents):
            parts.append(
                folder / digest(len(parts), identity, options, [(each.id, each.text, each.spans) for each in chunk])
            )
            if parts[-1].exists():
                done += len(chunk)
            else:
                yield linker, chunk, options, parts[-1].name

    with locked(folder), ExitStack() as resources:
        jobs = unfinished()
        first = list(islice(jobs, _CHUNKS_FOR_DASK))
        if done:
            log(f"Going on after {done:,} finished documents.")
        results: Iterable[tuple[str, int, bytes]] = (_link_chunk(*job) for job in chain(first, jobs))
        if len(first) == _CHUNKS_FOR_DASK and has("build") and (settings.dask_address or settings.workers != 1):
            from mentionary.build.executor.cluster import Cluster

            results = resources.enter_context(Cluster(settings, log)).stream(_link_chunk, chain(first, jobs))
        for part, count, lines in results:
            with writing(folder / part) as file:
                file.write(lines)
            progress(done := done + count)
        join_parts(parts, output, options)
        shutil.rmtree(folder)
    return done


def _chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk, characters = list[Document](), 0
    for document in documents:
        chunk.append(document)
        characters += len(document.text)
        if len(chunk) == CHUNK_DOCUMENTS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _link_chunk(linker: Linker, chunk: list[Document], options: dict[str, Any], part: str) -> tuple[str, int, bytes]:
    """The client stores the results, so workers need not see the output's folder."""
    lines = (json.dumps(result.to_json()) + "\n" for result in linker.link_many(chunk, **options))
    return part, len(chunk), "".join(lines).encode()
