"""The archive over HTTP and in a browser, and the counts that show drift."""

import re

import pytest
from playwright.sync_api import expect

from support.archives import STORIES, ids, with_stories
from support.browser import chromium
from support.firefox import ENTER, firefox
from support.service import AUTHORISED, TOKEN, serving

HOSTILE = {"id": "<b>x</b>", "date": "2005-02-13", "text": "<img src=x onerror=alert(1)> 𝄞 went to Jakarta."}
ROUTES = "status", "find?entity=NASA", "top", "timeline?entity=NASA", "quality", "document?id=a", "suggestions"


@pytest.fixture(scope="module")
def served(example, tmp_path_factory):
    home = example.copy(tmp_path_factory.mktemp("archived"))
    home.settings = home.settings | {"token": TOKEN}
    with serving(home) as client:
        assert client.get("/archive/top", headers=AUTHORISED).status_code == 404
        yield with_stories(home, [*STORIES, HOSTILE]), client


def test_every_route_needs_the_token_and_answers_as_the_commands_do(served):
    home, client = served
    for route in ROUTES:
        assert client.get(f"/archive/{route}", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.get(f"/archive/{route}", headers=AUTHORISED).headers["cache-control"] == "no-store"
    assert {client.post(f"/archive/{route}", json={}).status_code for route in ("relink", "promote")} == {401}

    def asked(route):
        return client.get(f"/archive/{route}", headers=AUTHORISED).json()

    assert asked("find?entity=NASA&entity=Jakarta") == home.json("archive", "find", "NASA", "Jakarta")
    assert asked("top?with=Jakarta&until=2005-01") == home.json(
        "archive", "top", "--with", "Jakarta", "--until", "2005-01"
    )
    assert asked("top?unknown=true") == home.json("archive", "top", "--unknown")
    assert "Did you mean" in asked("find?entity=Jakrata")["detail"]
    assert [row["documents"] for row in asked("timeline?entity=Jakarta&by=month")] == [2, 1]


def test_the_metrics_count_nil_names_types_and_scores(served):
    _, client = served

    def metrics():
        lines = re.findall(r"^mentionary_((?:nil|names|link)\S*) (\S+)$", client.get("/metrics").text, re.MULTILINE)
        return {name: float(value) for name, value in lines}

    before = metrics()
    client.get("/archive/suggestions", headers=AUTHORISED)  # which is no traffic
    assert before["names_total"] == metrics()["names_total"] == 0
    links = client.post("/link?spot=names&type=place", json={"text": STORIES[0]["text"]}).json()["links"]
    after = metrics()
    assert [link["title"] for link in links] == ["Jakarta"]
    assert (after['links_total{type="person"}'], after['links_total{type="place"}']) == (2, 1)
    assert (after["nil_share"], after['link_score_bucket{le="1.0"}'], after['link_score_bucket{le="0.2"}']) == (
        0.25,
        3,
        0,
    )


@pytest.mark.parametrize("width", [1280, 390])
def test_the_view_leads_from_an_entity_to_its_mark_in_the_workbench(served, width, tmp_path):
    _, client = served
    with chromium() as browser:
        page, faults = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"{client.url}/archive")
        for given in "wrong", TOKEN:
            page.get_by_label("Token").fill(given)
            page.keyboard.press("Enter")
            expect(page.locator("#status")).to_have_text("" if given == TOKEN else "The token is missing or wrong.")
        for tab, shown in (
            ("Quality", "Links by score"),
            ("Suggestions", "has no entity"),
            ("Unknown names", "Zorblatt"),
            ("Entities", "Jakarta"),
        ):
            page.get_by_role("link", name=tab).click()
            expect(page.locator("#shown")).to_contain_text(shown)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            page.screenshot(path=tmp_path / f"{tab}.png", full_page=True)

        page.get_by_role("link", name="Jakarta").click()
        expect(page.locator(".cards li")).to_have_count(3)
        expect(page.locator("rect title").last).to_have_text("2005-02-13: 1 mentions")
        page.screenshot(path=tmp_path / "entity.png", full_page=True)
        page.get_by_role("button", name=HOSTILE["id"]).click()
        expect(page.locator("#heading")).to_contain_text("Jakarta")
        expect(page.locator("#linked")).to_contain_text("<img src=x")
        page.go_back()
        expect(page.locator(".cards li").first).to_contain_text("<img src=x")
        assert (faults, page.locator("img").count()) == ([], 0)


@pytest.mark.slow
def test_firefox_goes_from_the_view_to_the_workbench_and_back(served, tmp_path):
    with firefox() as page:
        page.do("window/rect", width=500, height=850)
        page.do("url", url=f"{served[1].url}/archive")
        page.type("//input[@type='password']", TOKEN + ENTER)
        page.click("//a[.='Quality']")
        page.says("shown", "Links by score")
        page.screenshot(tmp_path / "quality.png")
        page.click("//a[.='Entities']")
        page.click("//a[.='Jakarta']")
        page.click(f"//button[.='{HOSTILE['id']}']")
        page.says("heading", "Jakarta")
        page.do("back")
        page.says("shown", "<img src=x")
        page.screenshot(tmp_path / "entity.png")


def test_the_view_corrects_and_relinks(served):
    home, client = served
    with chromium() as browser:
        page = browser.new_page()
        page.add_init_script(f"sessionStorage.setItem('token', '{TOKEN}')")
        page.goto(f"{client.url}/archive#view=suggestions")
        first = page.locator(".cards li").first
        mention = first.locator("strong").inner_text()
        first.get_by_role("button", name="Open").click()
        expect(page.locator("#heading")).to_contain_text(mention)
        page.go_back()
        first.get_by_role("button", name="Skip").click()
        expect(first.locator("strong")).not_to_have_text(mention)

        page.get_by_role("link", name="Unknown names").click()
        page.get_by_role("link", name="Quentin Zorblatt").click()
        page.get_by_role("button", name="Add it to the catalogue").dblclick()
        expect(page.locator("#status")).to_contain_text("The links of 3 documents have changed", timeout=30_000)
        expect(page.get_by_role("button", name="Add it to the catalogue")).to_have_count(0)
        expect(page.locator(".cards li")).to_have_count(3)

        client.post("/rules", json={"kind": "never", "phrase": "Jakarta"}, headers=AUTHORISED).raise_for_status()
        page.reload()
        page.get_by_role("button", name="Link again").click()
        expect(page.locator("#behind")).to_be_hidden(timeout=30_000)
        assert ids(home.json("archive", "find", "Jakarta")) == []

        page.route("**/archive/top*", lambda route: route.abort())
        page.get_by_role("link", name="Entities").click()
        expect(page.locator("#status")).to_contain_text("cannot be reached")
        expect(page.locator("#shown")).to_be_empty()
