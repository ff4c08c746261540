"""Any number of documents are linked in chunks, on Dask if there are many, and resumably."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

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


Item = TypeVar("Item")


class Chunk(NamedTuple):
    """Some documents that are linked in one task."""

    name: str  # a digest of all that its result depends on
    size: int
    arguments: tuple[Any, ...]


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
    folder = output.with_name(f".{output.name}.parts")
    chunks = (
        Chunk(
            digest(number, identity, options, [(each.id, each.text, each.spans, each.context) for each in own]),
            len(own),
            (linker, own, options),
        )
        for number, own in enumerate(in_chunks(documents, lambda each: len(each.text)))
    )
    with locked(folder):
        parts, done = link_into_parts(_as_lines, chunks, folder, settings, progress, log)
        join_parts(parts, output, options)
        shutil.rmtree(folder)
    return done


def link_into_parts(
    task: Callable[..., bytes],
    chunks: Iterable[Chunk],
    folder: Path,
    settings: Settings,
    progress: Callable[[int], None],
    log: Callable[[str], None],
) -> tuple[list[Path], int]:
    """Stores what a task makes of each chunk, unless a folder has it. Returns the files, and how many documents."""
    parts, done = list[Path](), 0

    def unfinished() -> Iterator[tuple[Any, ...]]:
        nonlocal done
        for chunk in chunks:
            parts.append(folder / chunk.name)
            if parts[-1].exists():
                done += chunk.size
            else:
                yield task, *chunk

    with ExitStack() as resources:
        jobs = unfinished()
        first = list(islice(jobs, _CHUNKS_FOR_DASK))
        if done:
            log(f"Going on after {done:,} finished documents.")
        results: Iterable[tuple[str, int, bytes]] = starmap(_run, chain(first, jobs))
        if len(first) == _CHUNKS_FOR_DASK and has("build") and (settings.dask_address or settings.workers != 1):
            from mentionary.build.executor.cluster import Cluster

            results = resources.enter_context(Cluster(settings, log)).stream(_run, chain(first, jobs))
        for name, size, content in results:
            with writing(folder / name) as file:
                file.write(content)
            progress(done := done + size)
    return parts, done


def in_chunks(documents: Iterable[Item], characters_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Yields as many documents at a time as make a task."""
    chunk, characters = list[Item](), 0
    for document in documents:
        chunk.append(document)
        characters += characters_of(document)
        if len(chunk) == CHUNK_DOCUMENTS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _run(task: Callable[..., bytes], name: str, size: int, arguments: tuple[Any, ...]) -> tuple[str, int, bytes]:
    """The client stores the results, so workers need not see their folder."""
    return name, size, task(*arguments)


def _as_lines(linker: Linker, documents: list[Document], options: dict[str, Any]) -> bytes:
    return "".join(json.dumps(result.to_json()) + "\n" for result in linker.link_many(documents, **options)).encode()
