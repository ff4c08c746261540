import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest

from mentionary.service.http import MAX_BATCH, MAX_BODY_BYTES
from support.airflow import wait_for
from support.catalogues import PARTS, alone
from support.dumps import topical_pages
from support.home import Home, labelled
from support.postgres import running_postgres
from support.service import AUTHORISED, TOKEN, serving

TEXT = "😀 Mercury is the closest planet to the Sun."
BAND = "The band Java played a concert."
JSON = {"Content-Type": "application/json"}


def test_it_answers_as_the_linker_does_on_loopback(service, example):
    linker, document = example.linker(), {"id": 7, "text": TEXT, "spans": [[2, 9]]}
    assert service.post("/link", json=document).json() == next(linker.link_many([document])).to_json()
    expected = json.loads(json.dumps(linker.link(TEXT, top_k=2, explain=True, method="local").to_json()))
    assert (
        service.post("/link?top_k=2&method=prior", json={"text": TEXT, "explain": True, "method": "local"}).json()
        == expected
    )
    documents = [document, {"text": "Mars"}, {"text": ""}]
    for body in documents, {"documents": documents}:
        assert service.post("/link/batch", json=body).json() == [each.to_json() for each in linker.link_many(documents)]
    assert {each.laddr.ip for each in psutil.Process(service.pid).net_connections()} == {"127.0.0.1"}


def test_it_renders_as_the_linker_does(service, example):
    reply = service.post("/link?render=markdown", json={"text": TEXT, "every_mention": True}).json()
    assert "](https://" in reply["rendered"]
    assert reply == example.linker().link(TEXT, render="markdown", every_mention=True).to_json()


def test_half_a_surrogate_pair_stays_in_the_text(service):
    body = json.dumps({"text": "\ud83d Mars", "spans": [[0, 6]]})
    assert service.post("/link", content=body, headers=JSON).json()["links"][0]["mention"] == "\ud83d Mars"


def test_what_it_says_of_itself(service):
    assert service.get("/mentions?text=JAVA").json()["senses"][0]["title"].startswith("Java")
    assert service.get("/mentions?text=zork").status_code == 404
    assert service.get("/release").json().items() >= {"release": 1, "takes_corrections": False}.items()
    assert service.get("/ready").json() == {"release": 1, "is_current": True}
    metrics = service.get("/metrics").text
    assert all(line in metrics for line in ('requests_total{route="/mentions",status="404"} 1.0', "release 1.0"))


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "cause"),
    [
        ("/link", "{oops", JSON, 400, "not valid JSON"),
        ("/link", "[" * 100_000, JSON, 400, "parsing the body"),
        ("/link", b"\xff\xfe\xfd", JSON, 400, "parsing the body"),
        ("/link", "{}", JSON, 422, "body.text: Field required"),
        (
            "/link",
            '{"id": "a", "text": "Mars", "spans": [[3, 1]]}',
            JSON,
            400,
            "span [3, 1] of document 'a' is reversed",
        ),
        ("/link", '{"text": "Mars", "spans": [[0.5, 1]]}', JSON, 422, "body.spans.0.0"),
        ("/link?treshold=1", '{"text": "Mars"}', JSON, 422, "query.treshold"),
        ("/link?threshold=nan", '{"text": "Mars"}', JSON, 422, "query.threshold"),
        ("/link", "Mars", {"Content-Type": "text/plain"}, 415, "must be application/json"),
        ("/link/batch", json.dumps([{"text": ""}] * (MAX_BATCH + 1)), JSON, 413, "limit is 1,000"),
        ("/link/batch", '[{"id": 1}]', JSON, 422, "0.text: Field required"),
        ("/examples", json.dumps(labelled(BAND, "Java", "X")), JSON | AUTHORISED, 403, "Corrections are off"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_refused_with_its_cause(service, path, body, headers, status, cause):
    reply = service.post(path, content=body, headers=headers)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text


@pytest.mark.parametrize(
    ("path", "kind"),
    [("/link", "application/json"), ("/nif", "text/turtle"), ("/rest/spot", "application/x-www-form-urlencoded")],
)
def test_a_body_past_the_limit_is_refused_unread(service, path, kind):
    with socket.create_connection(("127.0.0.1", service.base_url.port)) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: [::1]\r\nContent-Type: {kind}\r\nContent-Length: {10**10}\r\n\r\n".encode()
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    chunks = (b"&" * 4096 for _ in range(MAX_BODY_BYTES // 4096 + 1))
    assert service.post(path, content=chunks, headers={"Content-Type": kind}).status_code == 413


def test_health_is_answered_while_a_long_document_is_linked(service):
    with ThreadPoolExecutor() as pool:
        long, answered = pool.submit(service.post, "/link", json={"text": (TEXT[2:] + " ") * 15_000}), 0
        while not long.done():
            answered += service.get("/health").is_success
    assert (long.result().status_code, answered > 10) == (200, True)


def test_a_correction_needs_the_token_and_takes_hold(correctable):
    example = labelled(BAND, "Java", "Java (band)")
    with serving(correctable) as client:
        refused = [client.post("/examples", json=example, headers=each) for each in ({}, {"Authorization": "Bearer x"})]
        assert [reply.status_code for reply in refused] == [401, 401]
        assert (
            "cuts through a word" in client.post("/examples", json=labelled(BAND, "Jav", "X"), headers=AUTHORISED).text
        )
        done = client.post("/examples", json=example, headers=AUTHORISED).json()
        assert (done["release"], done["added"], done["new_entities"]) == (2, 1, ["Java (band)"])
        assert client.post("/link", json={"text": BAND}).json()["links"][0]["title"] == "Java (band)"


def test_two_workers_follow_releases_and_rollbacks_and_outlive_the_registry(new_home):
    stopping, seen = Event(), set()

    def ask():
        result = client.post("/link", json={"text": BAND, "spans": [[9, 13]]}, headers={"Connection": "close"}).json()
        seen.add((result["release"], result["links"][0]["title"] == "Java (band)"))
        return result["release"]

    def keep_asking():
        while not stopping.is_set():
            ask()
            time.sleep(0.02)

    with running_postgres() as postgres:
        home = new_home(topical_pages(60), database_url=postgres.new_database())
        with serving(home, "--workers", 2) as client, ThreadPoolExecutor() as pool:
            asking = pool.submit(keep_asking)
            try:
                for change, release in (
                    (lambda: home.teach("Java", "Java (band)", [BAND]), 2),
                    (lambda: home.ok("rollback"), 1),
                ):
                    change()
                    wait_for(lambda release=release: {ask() for _ in range(12)} == {release}, "it did not follow")
                postgres.stop()
                wait_for(lambda: not client.get("/ready").json()["is_current"], "the outage was not noticed")
                postgres.start()
                home.ok("rollback", "--to", 2)
                wait_for(lambda: ask() == 2, "it did not follow after the outage")
            finally:
                stopping.set()
            asking.result()
            assert 'route="/link",status="200"' in client.get("/metrics").text
    assert seen == {(1, False), (2, True)}


def test_it_serves_an_export_and_names_what_it_cannot_serve(correctable, service, tmp_path):
    export = Home(tmp_path / "export", token="x")
    assert "no release" in export.error("serve")
    assert "Cannot listen" in correctable.error("serve", "--port", service.base_url.port)
    correctable.ok("export", export.path)
    with serving(export) as client:
        assert client.post("/link", json={"text": TEXT}).json() == service.post("/link", json={"text": TEXT}).json()
        assert client.post("/examples", json={}, headers={"Authorization": "Bearer x"}).status_code == 403


@pytest.mark.parametrize("examples", [8, pytest.param(150, marks=pytest.mark.slow)])
def test_schemathesis_finds_no_fault(service, examples, monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    # It cannot send Turtle. The test of the API's page sends that sample.
    (config := tmp_path / "st.toml").write_text(
        '[[operations]]\ninclude-path = "/nif"\nphases.examples.enabled = false'
    )
    command = ["run", f"{service.url}/openapi.json", "--checks", checks, "--seed", "0", "-n", str(examples)]
    command += ["--max-redirects", "0"]  # one route leads to an entity's own site
    done = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", "--config-file", config, *command, "--phases", "examples,fuzzing"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "passed" in done.stdout) == (0, True), done.stdout + done.stderr


def test_entities_are_described_searched_and_filtered(service, example):
    assert service.get("/entity?name=Quicksilver").json() == example.json("entity", "Quicksilver")
    assert service.get("/entity?name=Zork").status_code == 404
    assert service.get("/search?text=ja&type=place&top_k=1").json()[0]["type"] == "place"
    body = {
        "text": "James Gosling flew to Jakarta and Sumatra.",
        "entities": True,
        "only": ["Jakarta", "James Gosling"],
    }
    assert [each["title"] for each in service.post("/link?type=place", json=body).json()["entities"]] == ["Jakarta"]
    assert service.post("/link?type=firm", json=body).status_code in (400, 422)


def test_a_catalogue_alone_is_served_and_corrected(tmp_path):
    with serving(alone(tmp_path, token=TOKEN)) as client:
        assert client.get("/release").json()["catalogue"] == {"rows": len(PARTS), "encoder": None}
        assert client.post("/examples", json={"text": "A [[P6|squeegee]]."}, headers=AUTHORISED).json()["release"] == 2
        links = client.post("/link?only=catalogue", json={"text": "A squeegee and a crank sensor."}).json()["links"]
        assert [link["catalogue_id"] for link in links] == ["P6", "P3"]
        assert [each["title"] for each in client.get("/mentions?text=filter").json()["senses"]] == ["Filter"] * 2
        assert client.get("/rest/candidates?text=A+crank+sensor").status_code == 200
