"""A page that has pointed its own name at loopback reads nothing."""

import socket

import httpx
import pytest

from mentionary.build.executor.cluster import Cluster
from mentionary.hosts import OwnHosts
from mentionary.settings import load_settings
from support.service import serving

OWN = "localhost", "LocalHost.:80", "app.localhost:1", "127.0.0.1:8000", "10.1.2.3", "[::1]:8000", "[FE80::1]"
FOREIGN = "a.example", "a.example:8000", "localhost.a.example", "127.0.0.1.a.example", "[a.example]", "a@localhost"
PRIVATE = "linker", "linker:8000", "linker.default.svc.cluster.local", "host.docker.internal", "nas.home.arpa"


def status(client, host, path="/health", method="GET"):
    return client.request(method, path, headers={"Host": host}).status_code


def test_every_route_refuses_a_foreign_host_and_names_the_setting(service):
    paths = [*service.get("/openapi.json").json()["paths"], "/", "/docs", "/openapi.json", "/page/index.html", "/none"]
    for path in paths:
        assert {status(service, "a.example", path, method) for method in ("GET", "POST", "DELETE", "OPTIONS")} == {421}
    detail = service.get("/", headers={"Host": "a.example", "X-Forwarded-Host": "localhost"}).json()["detail"]
    assert ("a.example" in detail, "MENTIONARY_ALLOWED_HOSTS" in detail) == (True, True)


def test_addresses_and_the_machines_names_are_answered(service):
    assert {status(service, host) for host in (*OWN, socket.gethostname())} == {200}
    assert {status(service, host) for host in (*FOREIGN, *PRIVATE)} == {421}
    with socket.create_connection((service.base_url.host, service.base_url.port)) as probe:
        probe.sendall(b"GET /health HTTP/1.0\r\n\r\n")
        assert b" 200 " in probe.recv(100)


def test_the_setting_adds_a_proxys_names_in_every_worker(correctable):
    correctable.settings |= {"allowed_hosts": "Linker.Example.org:443, *.example.net"}
    with serving(correctable, "--workers", 2) as client:
        assert {status(client, host) for host in (*OWN, "linker.example.ORG", "a.b.example.net:8443")} == {200}
        assert {status(client, host) for host in (*FOREIGN, "example.org", "notexample.net")} == {421}
    correctable.settings |= {"allowed_hosts": "https://example.org"}
    assert "MENTIONARY_ALLOWED_HOSTS: Give names" in correctable.error("serve")
    assert OwnHosts(["*"]).include("a.example", "127.0.0.1")


def test_the_name_that_it_was_started_with_is_answered(example):
    with serving(example, "--host", "127.1") as client:  # only the resolver takes that for an address
        assert status(client, "127.1") == 200


@pytest.mark.parametrize(
    ("reached_at", "is_answered"),
    [("172.18.0.2", True), ("fd00::2", True), ("127.0.1.1", False), ("::1", False), ("::ffff:127.0.0.1", False)],
)
def test_a_private_name_is_answered_only_on_a_network(reached_at, is_answered):
    assert {OwnHosts().include(host, reached_at) for host in PRIVATE} == {is_answered}
    assert not any(OwnHosts().include(host, reached_at) for host in FOREIGN)


def test_the_pages_of_a_builds_own_dask_refuse_other_sites(tmp_path):
    lines = []
    with Cluster(load_settings(home=tmp_path, workers=1), lines.append) as cluster:
        assert list(cluster.map(abs, [(-1,)])) == [1]
        with httpx.Client(base_url=lines[0].split()[-1].removesuffix("/status"), trust_env=False) as client:
            (worker,) = cluster._client.scheduler_info()["workers"].values()
            metrics = f"http://127.0.0.1:{worker['services']['dashboard']}/metrics"
            for path in "/status", "/info/main/logs.html", "/json/counts.json", metrics:
                assert (status(client, "localhost", path), status(client, "a.example", path)) == (200, 421), path
            assert client.get("/status/ws", headers={"Origin": "https://a.example"}).status_code == 421
            assert client.get("/status", headers={"Origin": str(client.base_url)}).status_code == 200
