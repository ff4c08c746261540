"""Examples and rules are added, listed and withdrawn over HTTP, behind the token."""

from support.service import TOKEN, serving


def test_examples_and_rules_come_and_go(example, tmp_path):
    home, headers = example.copy(tmp_path), {"Authorization": f"Bearer {TOKEN}"}
    home.settings = home.settings | {"token": TOKEN}
    with serving(home) as client:

        def titles():
            return [
                link["title"] for link in client.post("/link", json={"text": "We saw Mars and Venus."}).json()["links"]
            ]

        for method, route in ("GET", "/rules"), ("GET", "/examples"), ("DELETE", "/rules/1"), ("DELETE", "/examples/1"):
            assert client.request(method, route).status_code == 401
        assert client.post("/rules", json={"kind": "never", "phrase": "Venus"}, headers=headers).json()["release"] == 2
        taught = client.post("/examples", json={"text": "We saw [[Sun|Mars]] and Venus."}, headers=headers).json()
        assert ([(each["before"], each["after"]) for each in taught["answers"]], titles()) == (
            [("Mars", "Sun")],
            ["Sun"],
        )
        refused = client.post("/rules", json={"kind": "block", "entity": "Vneus"}, headers=headers)
        assert (refused.status_code, "Did you mean 'Venus'?" in refused.text) == (400, True)
        for route in "/rules", "/examples":
            (only,) = client.get(route, headers=headers).json()
            assert client.delete(f"{route}/{only['id']}", headers=headers).status_code == 200
        assert titles() == ["Mars", "Venus"]
