"""OpenRefine's protocol, against its schemas and a real client."""

import json

import pandas as pd
import pytest
import reconciler
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from support.catalogues import load
from support.needs import real_data
from support.service import serving

OPENREFINE = "http://127.0.0.1:3333"
TOWNS = [
    {"id": "OR", "name": "Oregon", "type": "place"},
    {"id": "VT", "name": "Vermont", "type": "place"},
    {"id": "1", "name": "Springfield", "type": "place", "parents": "OR", "description": "Has sawmills"},
    {"id": "2", "name": "Springfield", "type": "place", "parents": "VT", "url": "https://example.org/2"},
]
FIRMS = [
    {"id": "1", "name": "Pellam Pumps Corporation", "description": "<script>alert(1)</script>", "url": "javascript:1"},
    {"id": "F2", "name": "Oregon", "type": "organisation"},
]


@pytest.fixture(scope="module")
def listed(example, tmp_path_factory):
    home = example.copy(tmp_path_factory.mktemp("reconciling"))
    load(home, TOWNS, "--name", "towns")
    load(home, FIRMS, "--name", "firms")
    with serving(home) as client:
        yield client


def results(client, query, **more):
    reply = client.post("/reconcile", data={"queries": json.dumps({"q0": {"query": query, **more}})})
    return reply.raise_for_status().json()["q0"]["result"]


def best(client, query, *context, **more):
    found = results(client, query, properties=[{"pid": "context", "v": each} for each in context], **more)
    return found[0]["id"], found[0]["match"]


def test_replies_fit_the_protocols_schemas(listed):
    schemas = {path.stem: json.loads(path.read_text()) for path in real_data("reconciliation").glob("*.json")}
    known = Registry().with_resources((each["$id"], DRAFT7.create_resource(each)) for each in schemas.values())
    values = [3, True, "Oregon", {"id": "Q1", "name": "USA"}]
    queries = {
        "a": {"query": "Springfield", "type": ["place"], "limit": 3, "properties": [{"pid": "p", "v": values}]},
        "b": {"query": "Mercury", "type_strict": "should"},
        "c": {"properties": [{"pid": "id", "v": "VT"}]},
        "d": {"query": ""},
    }
    replies = {
        "reconciliation-query-batch": queries,
        "manifest": listed.get("/reconcile").json(),
        "reconciliation-result-batch": listed.get("/reconcile", params={"queries": json.dumps(queries)}).json(),
        "suggest-entities-response": listed.get("/reconcile/suggest/entity?prefix=spr").json(),
    }
    for name, reply in replies.items():
        Draft7Validator(schemas[name], registry=known).validate(reply)
    assert [bool(each["result"]) for each in replies["reconciliation-result-batch"].values()] == [1, 1, 1, 0]


def test_a_real_client_reconciles_a_column_by_another(listed, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    table = pd.DataFrame({"name": ["Springfield", "NASA", "Pellam Pumps Corp."], "state": ["Vermont", "", ""]})
    found = reconciler.reconcile(
        table["name"], property_mapping={"state": table["state"]}, reconciliation_endpoint=f"{listed.url}/reconcile"
    )
    assert found[["id", "match"]].values.tolist() == [["2", True], ["NASA", True], ["firms:1", True]]


def test_a_match_has_to_be_earned(listed):
    assert [each["match"] for each in results(listed, "Springfield")] == [False, False]
    assert not any(
        each["match"] for query in ("Mercury", "Pellam Bakery", "Oregon", 1) for each in results(listed, query)
    )
    assert best(listed, "Springfield", {"id": "Q824", "name": "Oregon"}) == ("towns:1", True)
    assert best(listed, "Springfield", "It lives off its sawmills.")[0] == "towns:1"
    assert best(listed, "Mercury", "a toxic liquid metal")[0] == "Mercury (element)"
    assert [best(listed, each) for each in ("Mercury (planet)", "Pellam Pumps, Inc.")] == [
        ("Mercury (planet)", True),
        ("firms:1", True),
    ]
    assert results(listed, "Sprngfeld", properties=[{"pid": "id", "v": 2}])[0]["match"]
    assert results(listed, "Xqzzy") == results(listed, None) == results(listed, "Mercury", limit=0) == []


def test_a_type_is_ours_or_a_catalogue_or_a_parent(listed):
    for kind, query, id in ("Place", "Oregon", "OR"), ("catalogue/firms", "Oregon", "F2"), ("VT", "Springfield", "2"):
        assert [each["id"] for each in results(listed, query, type=kind)] == [id]
    assert results(listed, "Oregon", type=["place", "catalogue/firms"], type_strict="all") == []
    suggested = (listed.get("/reconcile/suggest/type", params={"prefix": each}).json() for each in ("verm", "firm"))
    assert [[each["id"] for each in own["result"]] for own in suggested] == [["VT"], ["catalogue/firms"]]


def test_suggestions_previews_and_views(listed):
    manifest = listed.get("/reconcile").json()
    entity = "".join(manifest["suggest"]["entity"].values())
    first, *others = listed.get(entity, params={"prefix": "Merc"}).json()["result"]
    assert listed.get(entity, params={"prefix": "Merc", "cursor": 1}).json()["result"] == others != []
    preview, view = (manifest[each]["url"].replace("{{id}}", "{}").format for each in ("preview", "view"))
    assert first["name"] in listed.get(preview(first["id"])).text
    assert "Under: Oregon" in listed.get(preview("towns:1")).text
    assert "&lt;script&gt;" in (page := listed.get(preview("firms:1"))).text and "<script" not in page.text
    assert OPENREFINE in page.headers["content-security-policy"]
    places = [listed.get(view(id)).headers["location"] for id in ("2", "firms:1")]
    assert places == ["https://example.org/2", "../#entity=firms%3A1"]
    assert listed.get(preview("Xqzzy")).status_code == 404
    assert listed.get("/reconcile/suggest/property?prefix=i").json()["result"][0]["id"] == "id"


def test_only_openrefine_on_this_machine_may_read_and_only_this_protocol(listed):
    def allowed(path, origin):
        return listed.get(path, headers={"Origin": origin}).headers.get("access-control-allow-origin") == origin

    assert allowed("/reconcile", OPENREFINE) and allowed("/reconcile/suggest/type", "http://localhost:3333")
    assert not any(allowed("/reconcile", each) for each in ("https://example.org", "null", f"{OPENREFINE}.example.org"))
    assert not allowed("/release", OPENREFINE)
    assert listed.get("/reconcile?callback=leak").text.startswith("{")


@pytest.mark.parametrize(
    ("queries", "status", "message"),
    [
        ("{", 400, "Invalid JSON"),
        ('{"q0": {"query": "a", "limit": -1}}', 400, "queries.q0.limit"),
        ('{"q0": {"query": "a", "type": "Q5"}}', 400, "no type 'Q5'"),
        (json.dumps({n: {} for n in range(1001)}), 413, "1,001 queries"),
    ],
    ids=range(4),
)
def test_a_bad_batch_is_refused(listed, queries, status, message):
    reply = listed.post("/reconcile", data={"queries": queries})
    assert (reply.status_code, message in reply.json()["detail"]) == (status, True)


def test_under_and_the_family_are_served_too(listed):
    links = listed.post("/link?under=VT", json={"text": "From Jakarta to Springfield, Vermont."}).json()["links"]
    assert [(each["catalogue"], each["catalogue_id"]) for each in links] == [("towns", "2"), ("towns", "VT")]
    assert listed.get("/entity?name=VT").json()["children"] == ["2"]
