"""The service on news stories beside the same linker in one process; and its memory, across releases and workers."""

import asyncio
import gzip
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.sample import DATA, MENTIONARY, WORK, Rows, built, process_options, run
from mentionary import Linker

_STORIES, _TURN, _REQUESTS, _RELEASES = 500, 125, 20_000, 10
_HEAD = "POST /link HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"


def measure() -> Rows:
    with gzip.open(DATA / "news" / "bbc-2005.jsonl.gz") as file:
        stories = [json.loads(line)["text"] for line in islice(file, 0, 4 * _STORIES, 4)]
    linker, rows = Linker.open(built(), release=1), list[tuple[str, float]]()
    with threadpool_limits(1), _serving(1) as (port, server):
        _in_turns(linker, port, stories, 1)
        for clients in 1, 8, 64:
            direct, served, latencies = _in_turns(linker, port, stories, clients)
            rows.append((f"{clients} clients: stories a second in one process", len(stories) / direct))
            rows.append((f"{clients} clients: of the throughput in one process", direct / served))
            rows += [(f"{clients} clients: {p}th percentile, ms", 1000 * np.percentile(latencies, p)) for p in (50, 99)]
        rows += _across_releases(port, server, [story[:200] for story in stories])
    with _serving(2) as (port, server):
        time.sleep(10)  # for the second worker
        _ask(port, stories * 2, 8)
        private = sorted(each.memory_full_info().uss for each in server.children())[-2:]
    rows.append(("a second worker's private MiB", max(private) >> 20))
    rows.append(("the release's MiB", sum(path.stat().st_size for path in _mapped()) >> 20))
    return [{"what": what, "result": float(result)} for what, result in rows]


def _in_turns(linker: Linker, port: int, stories: list[str], clients: int) -> tuple[float, float, list[float]]:
    """Seconds in this process, seconds through the service, and latencies. Short turns share the machine's drift."""
    direct, served, latencies = 0.0, 0.0, list[float]()
    for first in range(0, len(stories), _TURN):
        turn, started = stories[first : first + _TURN], time.monotonic()
        list(linker.link_many(turn))
        between = time.monotonic()
        latencies += [seconds for seconds, _ in _ask(port, turn, clients)]
        direct, served = direct + between - started, served + time.monotonic() - between
    return direct, served, latencies


def _across_releases(port: int, server: psutil.Process, texts: list[str]) -> list[tuple[str, float]]:
    replies, memory, examples = [], [], WORK / "examples.jsonl"
    for number in range(_RELEASES):
        link = {"start": 0, "end": 4, "title": f"Java {number}"}
        examples.write_text(json.dumps({"text": f"Java is number {number}.", "links": [link]}))
        with subprocess.Popen(
            [*MENTIONARY, "retrain", "--examples", examples], stdout=subprocess.DEVNULL, **process_options(built())
        ):
            replies += _ask(port, list(islice(cycle(texts), _REQUESTS // _RELEASES)), 8)
        memory.append(server.memory_info().rss - server.memory_info().shared >> 20)
    run(built(), "rollback", "--to", "1")
    return [
        (f"of {len(replies):,} requests, failed", sum(release is None for _, release in replies)),
        ("releases that answered", len({release for _, release in replies})),
        ("own MiB after the first release", memory[0]),
        ("own MiB after the last", memory[-1]),
    ]


def _ask(port: int, texts: list[str], clients: int) -> list[tuple[float, int | None]]:
    """Each request's seconds and release. The client is bare, to leave the cores to the service."""
    waiting, replies = iter(texts), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for body in (json.dumps({"text": text}) for text in waiting):
            started = time.monotonic()
            writer.write(f"{_HEAD}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            length = (await reader.readuntil(b"\r\n\r\n")).partition(b"content-length: ")[2].split()[0]
            reply = json.loads(await reader.readexactly(int(length)))
            replies.append((time.monotonic() - started, reply.get("release")))
        writer.close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(together())
    return replies


@contextmanager
def _serving(workers: int) -> Iterator[tuple[int, psutil.Process]]:
    command = [*MENTIONARY, "serve", "--port=0", f"--workers={workers}"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, **process_options(built())) as server:
        try:
            url, is_ready = server.stderr.readline().split()[-1], False
            while not is_ready and server.poll() is None:
                time.sleep(0.5)
                with suppress(OSError):
                    is_ready = build_opener(ProxyHandler({})).open(f"{url}/ready").status == 200
            yield int(url.rpartition(":")[2]), server
        finally:
            server.terminate()


def _mapped() -> set[Path]:
    return {Path(each.path) for each in psutil.Process().memory_maps() if each.path.endswith(".pack")}
