import asyncio
import json
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import httpx
import pytest
import uvicorn

from mentionary.io.documents import MAX_SPANS
from mentionary.service import connections
from mentionary.service.http import MAX_BODY_BYTES
from support.airflow import wait_for
from support.catalogues import alone, load
from support.service import serving

HALF_A_REQUEST = b"POST /link HTTP/1.1\r\nHost: [::1]\r\nContent-Type: application/json\r\nContent-Length: 90\r\n\r\n{"


def filled(piece, size=MAX_BODY_BYTES - 200):
    return piece * (size // len(json.dumps(piece, ensure_ascii=False)[1:-1].encode()))


LARGEST = {
    "marks": lambda: {"text": "a" + filled("\u0301\u0323")},
    "ambiguous words": lambda: {"text": filled("Java "), "top_k": 3},
    "explained": lambda: {"text": filled("Java Oslo, "), "explain": True, "entities": True, "spot": "names"},
    "lower case": lambda: {"text": filled("java in osloo #newyork ")},
    "distinct words": lambda: {"text": " ".join(f"X{number:x}q" for number in range(250_000)), "spot": "names"},
    "ideographs": lambda: {"text": filled("東京")},
    "brackets": lambda: {"text": filled("A Big Deal (ABD) ABD ")},
    "tags": lambda: {"text": filled('<a b="'), "markup": "html"},
    "links": lambda: {"text": filled("[a](`"), "markup": "markdown"},
    "spans": lambda: {"text": "Java", "spans": [[0, 4]] * MAX_SPANS, "top_k": 10, "explain": True},
}


def test_a_misspelt_field_is_named(service):
    assert "treshold" in service.post("/link", json={"text": "Lisbon", "treshold": 1}).json()["warnings"][0]


def test_too_many_spans_are_refused(service):
    reply = service.post("/link", json={"text": "Lisbon", "spans": [[0, 6]] * (MAX_SPANS + 1)})
    assert (reply.status_code, "200000" in reply.text) == (422, True)


@pytest.mark.parametrize("sent", [b"", b"GET /hea", HALF_A_REQUEST])
def test_a_client_that_stalls_is_dropped_but_a_slow_answer_is_not(monkeypatch, sent):
    async def slow_app(scope, receive, send):
        while (message := await receive()).get("more_body"):
            pass
        if message["type"] == "http.request":
            await asyncio.sleep(2.5)
            await send({"type": "http.response.start", "status": 204})
            await send({"type": "http.response.body"})

    monkeypatch.setattr(connections, "PATIENCE_SECONDS", 1)
    server = uvicorn.Server(uvicorn.Config(slow_app, http=connections.TimedProtocol, lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        (thread := Thread(target=server.run, args=([listener],))).start()
        try:
            with socket.create_connection(address, 60) as stalled:
                stalled.sendall(sent)
                assert httpx.get(f"http://127.0.0.1:{address[1]}", trust_env=False, timeout=60).status_code == 204
                assert stalled.recv(1) == b""
        finally:
            server.should_exit = True
            thread.join()


def test_stalled_clients_leave_no_traceback_at_the_end(example):
    with example.start("serve", "--port", 0) as server:
        try:
            url = server.stderr.readline().split()[-1]
            wait_for(lambda: socket.socket().connect_ex(("127.0.0.1", urlsplit(url).port)) == 0, "no service", 120)
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as stalled:
                stalled.sendall(HALF_A_REQUEST)
                httpx.get(f"{url}/health", trust_env=False, timeout=120)
                server.terminate()
                assert "Traceback" not in server.communicate(timeout=60)[1]
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)


@pytest.mark.slow
@pytest.mark.parametrize("kind", LARGEST)
def test_the_largest_requests_stay_under_a_gibibyte_and_leave_health_answering(biographies, kind):
    expect_bounded(biographies, LARGEST[kind]())


@pytest.mark.slow
@pytest.mark.parametrize("method", ["prior", "local"])
@pytest.mark.parametrize("has_wiki", [False, True])
def test_so_do_those_that_repeat_a_name_of_many_rows(biographies, tmp_path, has_wiki, method):
    described = [" ".join(f"word{row}x{word}" for word in range(30)) for row in range(256)]
    rows = [{"id": str(row), "name": "Java", "description": text} for row, text in enumerate(described)]
    home = biographies.copy(tmp_path) if has_wiki else alone(tmp_path)
    load(home, rows)
    expect_bounded(home, {"text": filled("Java, "), "method": method, "top_k": 3})


def expect_bounded(home, request):
    body = json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode()
    with serving(home) as client, ThreadPoolExecutor() as pool:
        client.post("/link", json={"text": "Java in osloo", "explain": True})
        client.timeout = 600  # The explanations of 380,000 links take minutes.
        reply = pool.submit(client.post, "/link", content=body, headers={"Content-Type": "application/json"})
        while not reply.done():
            assert client.get("/health", timeout=10).is_success
            time.sleep(0.2)
        assert reply.result().is_success or "reply would be over the limit" in reply.result().text
        status = dict(line.split(":", 1) for line in Path(f"/proc/{client.pid}/status").read_text().splitlines())
        assert int(status["VmHWM"].split()[0]) < 1 << 20
