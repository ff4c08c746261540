"""The page shows what the service answers, says when that is out of date, and keeps the reader's place."""

import json
from functools import partial

import pytest
from playwright.sync_api import expect

from support.workbench import DESKTOP, PHONE, STORY, TEXT, is_uncovered, link, mark, press, says, select, workbench

slow = partial(pytest.param, marks=pytest.mark.slow)


@pytest.fixture
def page(browser, service):
    with workbench(browser, service.url) as opened:
        yield opened


def test_a_reader_links_filters_and_looks_things_up(page):
    status, details, view = page.locator("#status"), page.locator("#details"), page.locator("#view")
    link(page, TEXT)
    expect(status).to_have_text("4 of 5 mentions linked.")
    assert (page.locator("img").count(), page.get_by_label("Token").count()) == (0, 0)
    mark(page, "Mercury").press("Enter")
    says(details, "Mercury → Mercury (planet)")
    page.get_by_label("Threshold").press("End")
    says(details, "is under the threshold of 100%")
    page.get_by_label("Threshold").press("Home")
    says(details, "Mercury → Mercury (planet)")
    details.press("Escape")
    expect(mark(page, "Mercury")).to_be_focused()

    view.get_by_role("link", name="Mercury (planet)").click()
    expect(view.get_by_role("link", name="Open its page")).to_have_attribute(
        "href", "https://en.wikipedia.org/wiki/Mercury_(planet)"
    )
    page.get_by_role("link", name="Look up").click()
    for phrase, answer in ("Java", "Java (programming language)"), ("Jupitr", "No entity is known as “Jupitr”"):
        page.get_by_label("What can a phrase mean?").fill(phrase)
        page.keyboard.press("Enter")
        says(view, answer)
        page.go_back()


def test_the_entities_are_the_apis_and_one_click_shows_one_type(page, service):
    text, view = "They say Zorblat met James Gosling in Jakarta. So Zorblat saw a planet.", page.locator("#view")
    link(page, text)
    listed = service.post("/link?entities=true", json={"text": text}).json()["entities"]
    assert (listed[0]["name"], listed[0]["title"], listed[0]["count"]) == ("Zorblat", None, 2)
    names = view.locator("td:first-child")
    expect(names).to_have_text([each["title"] or f"{each['name']} unknown" for each in listed])
    view.get_by_role("button", name="Zorblat").click()
    says(page.locator("#details"), "Zorblat → no entity")
    press(page, "Close")

    press(page, "concept")
    expect(names).to_have_text(["Planet"])
    expect(page.locator("#linked").get_by_role("button")).to_have_text(["planet"])
    link(page, "We flew to Jakarta.")
    says(view, "A filter is on: concept. This text has none of that type.")
    press(page, "Show all types")
    expect(names).to_have_text(["Jakarta"])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("<style>.tr {font: Java}</style>\n<p>😀 We met\n <b>James</b> Gosling &amp; Zork&eacute;</p>", "HTML"),
        ("😀 We met **James** Gosling &amp; [Zorké](https://example.org/Java)\n", "Markdown"),
    ],
    ids=["html", "markdown"],
)
def test_markup_is_recognised_and_its_prose_is_shown(page, text, name):
    link(page, text, "😀 We met James Gosling & Zorké")
    says(page.locator("#status"), f"It was read as {name}")
    expect(page.locator("#linked").get_by_role("button")).to_have_text(["James Gosling", "Zorké"])
    mark(page, "James Gosling").click()
    page.get_by_role("link", name="All senses").click()
    says(page.locator("#view"), "“James Gosling” has 1 sense")
    select(page, "e me")
    press(page, "Link “We met”")
    says(page.locator("#details"), "We met: not marked")
    page.get_by_label("Read as").select_option("plain text")
    expect(page.locator("#linked")).to_have_text(text)


def test_it_says_how_a_word_was_read(page):
    link(page, "We flew to Indonseia with #jamesgosling.")
    for written, read in ("Indonseia", "Indonesia"), ("jamesgosling", "James Gosling"):
        mark(page, written).click()
        says(page.locator("#details"), f"It was read as “{read}”. The wiki links “{read}” there")
        page.get_by_role("link", name="All senses").click()
        says(page.locator("#view"), f"“{read}” has 1 sense")


def test_an_old_story_never_looks_current(page):
    status, linked = page.locator("#status"), page.locator("#linked")
    link(page, TEXT)
    page.get_by_label("Text", exact=True).fill("Jakarta is on Java.")
    expect(status).to_have_text("The marks and entities are those of the earlier text.")
    damaged = json.dumps({"detail": "A file is damaged. Run `mentionary verify`."})
    page.route("**/link", lambda route: route.fulfill(status=503, body=damaged), times=1)
    press(page, "Link")
    says(status, "cannot reach its data")
    mark(page, "Sun").click()
    says(page.locator("#details"), "of the earlier text")
    says(status, "tell whoever runs it. The marks and entities are those of the earlier text.")
    expect(linked).to_have_css("opacity", "0.45")
    press(page, "Link")
    expect(status).to_have_text("2 of 2 mentions linked.")
    expect(linked).to_have_css("opacity", "1")
    expect(page.locator("#details")).to_be_hidden()


@pytest.mark.parametrize("viewport", [slow(DESKTOP), PHONE], ids=["desktop", "phone"])
def test_the_story_the_place_and_the_open_mark_outlive_every_way_out_and_back(browser, service, viewport):
    with workbench(browser, service.url, viewport) as page:
        link(page, STORY)
        mark(page, "Mercury").evaluate("mark => mark.scrollIntoView({block: 'end'})")
        mark(page, "Mercury").click()
        assert is_uncovered(mark(page, "Mercury"))
        place = page.evaluate("scrollY")

        def expect_the_same():
            says(page.locator("#details"), "Mercury → Mercury (planet)")
            expect(page.get_by_label("Text", exact=True)).to_have_value(STORY)
            expect(page.locator("html")).to_have_js_property("scrollTop", place)

        page.reload()
        expect_the_same()
        for way_back in page.go_back, page.get_by_role("link", name="Link a text").click:
            page.get_by_role("link", name="API").dispatch_event("click")
            expect(page.get_by_role("heading", name="Mentionary's API")).to_be_visible()
            way_back()
            expect_the_same()
        page.locator("#details").get_by_role("link", name="Mercury (element)").click()
        expect(page.get_by_role("heading", name="Mercury (element)")).to_be_in_viewport()
        page.go_back()
        expect_the_same()

        press(page, "Close")
        page.get_by_role("link", name="Look up").click()
        page.get_by_label("Search for an entity").fill("Jak")
        page.get_by_role("link", name="Jakarta").click()
        expect(page.get_by_role("heading", name="Jakarta")).to_be_visible()
        for step in page.go_back, page.reload:
            step()
            expect(page.get_by_label("Search for an entity")).to_have_value("Jak")
            expect(page.get_by_role("link", name="Jakarta")).to_be_in_viewport()


@pytest.mark.parametrize(
    "markup", [{}, slow({"markup": "html"}), slow({"markup": None})], ids=["guessed", "html", "plain"]
)
def test_a_text_that_another_page_hands_over_opens_at_its_mark(page, service, markup):
    text = f"<p>😀 Mercury.\r\n{STORY}\r\n</p><p>We flew to Jakarta.</p>"
    handed = {"text": text, "start": text.index("Jakarta"), "end": text.index("Jakarta") + 7, **markup}
    link(page, TEXT)
    page.goto(f"{service.url}/docs")
    page.evaluate("(handed) => sessionStorage.setItem('mentionary.open', handed)", json.dumps(handed))
    for step in lambda: page.goto(f"{service.url}/#open"), page.reload:
        step()
        says(page.locator("#heading"), "Jakarta → Jakarta")
        expect(mark(page, "Jakarta")).to_be_in_viewport()
        assert ("read as HTML" in page.locator("#status").inner_text()) == (markup != {"markup": None})
