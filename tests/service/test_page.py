from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from support.browser import chromium
from support.service import TOKEN, serving

TEXT = "😀 <img src=x> Mercury is the closest planet to the Sun. The band Java played for Zorblat on the big rock."
STORY = "They went on and on about it. " * 90 + "So Mercury is the closest planet. " + "They went on. " * 90
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
expect.set_options(timeout=60_000)


@contextmanager
def workbench(home, viewport=DESKTOP, scheme="light"):
    with serving(home) as client, chromium() as browser:
        page, requests, errors = browser.new_page(viewport=viewport, color_scheme=scheme), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(client.url)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        assert (errors, [url for url in requests if not url.startswith(client.url)]) == ([], [])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def unlock(page, token=TOKEN):
    page.get_by_label("Token").first.fill(token)
    page.keyboard.press("Enter")


def link(page, text):
    page.get_by_label("Text", exact=True).fill(text)
    press(page, "Link")
    expect(page.locator("#linked")).to_have_text(text)


def ready(page, text):
    unlock(page)
    expect(page.get_by_label("Token")).to_have_count(0)
    link(page, text)
    return page.locator("#details")


def select(page, words):
    page.evaluate(
        """(words) => {
            const nodes = document.createTreeWalker(document.getElementById("linked"), NodeFilter.SHOW_TEXT);
            while (!nodes.nextNode().data.includes(words));
            const start = nodes.currentNode.data.indexOf(words);
            getSelection().setBaseAndExtent(nodes.currentNode, start, nodes.currentNode, start + words.length);
        }""",
        words,
    )


def test_a_reader_links_filters_and_looks_things_up_by_keyboard(example):
    with workbench(example) as page:
        status, details, view = page.locator("#status"), page.locator("#details"), page.locator("#view")
        link(page, TEXT)
        expect(status).to_have_text("4 of 4 mentions linked.")
        assert (page.locator("img").count(), page.get_by_label("Token").count()) == (0, 0)
        page.get_by_role("button", name="Mercury", exact=True).press("Enter")
        expect(details).to_contain_text("Mercury → Mercury (planet)")
        page.get_by_label("Threshold").press("End")
        expect(details).to_contain_text("is under the threshold of 100%")
        page.get_by_label("Threshold").press("Home")
        details.press("Escape")
        expect(page.get_by_role("button", name="Mercury", exact=True)).to_be_focused()

        page.get_by_role("checkbox", name="concept").uncheck()
        expect(view.get_by_role("link", name="Planet", exact=True)).to_have_count(0)
        view.get_by_role("link", name="Mercury (planet)").click()
        expect(view.get_by_role("link", name="Open its page")).to_have_attribute(
            "href", "https://en.wikipedia.org/wiki/Mercury_(planet)"
        )
        page.get_by_role("link", name="Look up").click()
        page.get_by_label("What can a phrase mean?").fill("Java")
        page.keyboard.press("Enter")
        expect(view).to_contain_text("Java (programming language)")

        page.get_by_role("link", name="API").click()
        page.get_by_text("POST /link/batch").click()
        expect(page.get_by_role("row", name="documents").first).to_contain_text("Required")


def test_what_was_missed_is_marked_and_every_correction_has_a_way_back(correctable):
    with workbench(correctable) as page:
        unlock(page, "wrong")
        expect(page.locator("#unlocking")).to_contain_text("The token is missing or wrong.")
        details = ready(page, TEXT + " We saw the big rock at night.")
        select(page, "ig rock")
        press(page, "Link “big rock”")
        page.get_by_label("Always").check()
        page.get_by_label("Search for another entity").fill("Jupitr")
        press(page, "Pick Jupiter")
        expect(details).to_contain_text("Done: in release 2, “big rock” is Jupiter.")
        expect(details).to_contain_text("1 other mark changed:“big rock”: no entity → Jupiter")

        select(page, "Zorblat")
        press(page, "Link “Zorblat”")
        page.get_by_text("Make a new entity").click()
        page.get_by_label("Its title").fill("  ")
        press(page, "Make it, and link to it")
        expect(details).to_contain_text("Give the new entity a title.")
        page.get_by_label("Its title").fill("Zorblat & 'friends'")
        press(page, "Make it, and link to it")
        expect(details).to_contain_text("Zorblat → Zorblat & 'friends'")

        press(page, "Sun")
        press(page, "It is no entity")
        expect(details).to_contain_text("Done: in release 4, “Sun” is no entity.")
        press(page, "Close")
        page.get_by_role("link", name="History").click()
        newest = page.locator("#view .choices li").first
        newest.get_by_role("button", name="Undo").click()
        expect(page.locator("#view")).to_contain_text("“Sun”: no entity → Sun")
        newest.get_by_role("button", name="Restore").click()
        expect(page.locator("#view")).to_contain_text("Restored, in release 6.")
        assert len(correctable.json("rule", "list")) == 1


def test_bounds_are_changed_both_ways(correctable):
    with workbench(correctable) as page:
        details = ready(page, "It was James Gosling who wrote it. We saw the planet Venus rise.")
        for mark, move, words, entity in (
            ("James Gosling", "Start later", "Gosling", "James Gosling"),
            ("Venus", "End later", "Venus rise", "Venus"),
        ):
            press(page, mark)
            page.get_by_text("Change the bounds").click()
            press(page, move)
            expect(details).to_contain_text(f"{words}: not marked")
            press(page, f"Pick {entity}")
            expect(details).to_contain_text(f"“{words}” is {entity}.")
            expect(page.locator("#linked").get_by_role("button", name=mark, exact=True)).to_have_count(0)


def test_a_correction_that_does_not_hold_says_so(correctable):
    correctable.ok("rule", "block", "Mercury (element)")
    with workbench(correctable) as page:
        details = ready(page, TEXT)
        press(page, "Mercury")
        page.get_by_label("Search for another entity").fill("Mercury (element)")
        press(page, "Pick Mercury (element)")
        expect(details.locator(".error")).to_contain_text("It is stored, but “Mercury” is still")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_opening_a_mark_moves_nothing_and_messages_are_in_view(correctable, viewport, scheme):
    with workbench(correctable, viewport, scheme) as page:
        details, mark = ready(page, STORY), page.get_by_role("button", name="Mercury", exact=True)
        mark.evaluate("mark => mark.scrollIntoView({block: 'start'})")
        before = mark.bounding_box()
        mark.click()
        expect(details).to_be_in_viewport(ratio=1)
        assert mark.bounding_box() == before
        page.route("**/examples", lambda route: route.fulfill(status=502, body="<html>Bad gateway"))
        press(page, "It is no entity")
        expect(details.get_by_text("The service gave no answer (status 502).")).to_be_in_viewport(ratio=1)
        page.screenshot(path=correctable.folder / "mark.png")
        press(page, "Close")
        assert mark.bounding_box() == before


def test_a_failed_start_and_a_slow_correction_leave_a_sensible_state(correctable):
    with workbench(correctable) as page:
        page.route("**/release", lambda route: route.abort(), times=1)
        page.reload()
        expect(page.locator("#status")).to_contain_text("The service cannot be reached.")
        link(page, TEXT)
        details, held = ready(page, TEXT), []
        page.route("**/examples", lambda route: held.append(route))
        press(page, "Mercury")
        press(page, "Pick Mercury (element)")
        link(page, "Jakarta is on Java.")
        held[0].continue_()
        expect(page.locator("#status")).to_have_text("Done: in release 2, “Mercury” is Mercury (element).")
        expect(details).to_be_hidden()
        expect(page.locator("#linked")).to_have_text("Jakarta is on Java.")
