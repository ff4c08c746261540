"""Each correction on the page does what it says, and says what it did."""

import re

import pytest
from playwright.sync_api import expect

from support.airflow import wait_for
from support.catalogues import load
from support.service import TOKEN, serving
from support.workbench import (
    DESKTOP,
    PHONE,
    STORY,
    TEXT,
    is_uncovered,
    link,
    mark,
    press,
    ready,
    says,
    select,
    unlock,
    workbench,
)

SHOPS = [{"id": "S1", "name": "Crumbs", "popularity": 9}, {"id": "S2", "name": "Crumbs", "popularity": 8}]


@pytest.fixture(scope="module")
def served(example, tmp_path_factory):
    home = example.copy(tmp_path_factory.mktemp("page"))
    home.settings = home.settings | {"token": TOKEN}
    load(home, SHOPS)
    with serving(home) as client:
        yield home, client


@pytest.fixture
def home(served):
    """It has no corrections, but the numbers of its releases go on from test to test."""
    home, client = served
    home.ok("rollback", "--to", 2)
    wait_for(lambda: client.get("/ready").json()["release"] == 2, "it did not follow")
    home.url = client.url
    return home


@pytest.fixture
def page(browser, home):
    with workbench(browser, home.url) as opened:
        yield opened


def is_done(page, words, entity):
    says(page.locator("#outcome"), re.compile(rf"Done: in release \d+, “{words}” is {re.escape(entity)}\."))


def undo_the_newest(page, verb="Undo"):
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name=verb, exact=True).first.click()
    says(page.locator("#view-status"), "Undone" if verb == "Undo" else "Restored")


def test_what_was_missed_is_marked_and_every_correction_has_a_way_back(page, home):
    unlock(page, "wrong")
    says(page.locator("#unlocking"), "The token is missing or wrong.")
    details = ready(page, TEXT + " We saw the big rock at night.")
    select(page, "ig rock")
    press(page, "Link “big rock”")
    page.get_by_label("Always").check()
    page.get_by_label("Search for another entity").fill("Jupitr")
    press(page, "Pick Jupiter")
    is_done(page, "big rock", "Jupiter")
    says(details, "1 other mark changed:“big rock”: no entity → Jupiter")

    press(page.locator("#linked"), "Zorblat")
    page.get_by_text("Make a new entity").click()
    for title, answer in (
        ("  ", "Give the new entity a title."),
        ("Mars", "The title “Mars” is taken."),
        ("A|B", "cannot be the title"),
        ("Zorblat & 'friends'", "Zorblat → Zorblat & 'friends'"),
    ):
        page.get_by_label("Its title").fill(title)
        press(page, "Make it, and link to it")
        says(details, answer)

    mark(page, "Sun").click()
    press(page, "It is no entity")
    is_done(page, "Sun", "no entity")
    press(page, "Close")
    undo_the_newest(page)
    says(page.locator("#browsing"), "“Sun”: no entity → Sun")
    undo_the_newest(page, "Restore")
    says(page.locator("#browsing"), "“Sun”: Sun → no entity")
    assert len(home.json("rule", "list")) == 1


def test_a_catalogues_namesakes_are_told_apart_by_id(page):
    ready(page, "We bought it at Crumbs today.")
    mark(page, "Crumbs").click()
    for id in "S2", "S1":
        page.get_by_label("Search for another entity").fill("Crumbs")
        press(page.locator("#corrections"), f"Pick Crumbs [{id}]")
        is_done(page, "Crumbs", f"Crumbs [{id}]")
        expect(page.locator(".error:visible")).to_have_count(0)
    press(page, "Close")
    undo_the_newest(page)
    says(page.locator("#browsing"), "“Crumbs”: Crumbs [S1] → Crumbs [S2]")


@pytest.mark.parametrize("reach", [pytest.param("Here", marks=pytest.mark.slow), "Always"])
def test_the_newest_bounds_hold_and_are_shown_while_they_are_chosen(page, reach):
    ready(page, "It was James Gosling who wrote it.")
    marks = page.locator("#linked").get_by_role("button")
    mark(page, "James Gosling").click()
    page.get_by_label(reach).check()
    press(page, "Pick James Gosling")
    is_done(page, "James Gosling", "James Gosling")
    page.get_by_text("Change the bounds").click()
    for move, words in ("Start later", "Gosling"), ("End later", "Gosling who"), ("End earlier", "Gosling"):
        press(page, move)
        says(page.locator("#heading"), f"{words}: not marked")
        expect(marks).to_have_text([words])
        expect(page.get_by_role("button", name=move)).to_be_in_viewport()
        press(page, "Keep James Gosling with these bounds")
        is_done(page, words, "James Gosling")
    press(page, "Close")
    expect(marks).to_have_text(["Gosling"])


def test_always_says_what_it_takes_and_is_undone_whole_with_history_open(page, home):
    ready(page, "Then the US told us so.")
    page.get_by_role("link", name="History").click()
    mark(page, "US").click()
    page.get_by_label("Search for another entity").fill("Mars")
    press(page, "Pick Mars")
    is_done(page, "US", "Mars")
    page.get_by_label("Always").check()
    says(page.locator("#reach"), "The rule takes “US” in just this case")
    says(page.locator("#reach"), "It leaves “us” (1).")
    page.get_by_label("Only when it is spelt just so").uncheck()
    says(page.locator("#reach"), "This text has “US” (1), “us” (1).")
    page.get_by_label("Only when it is spelt just so").check()
    page.get_by_label("Search for another entity").fill("Canada")
    press(page, "Pick Canada")
    is_done(page, "US", "Canada")
    says(page.locator("#details"), re.compile(r"Your rule \d+ says so"))
    press(page, "Close")
    says(page.locator("#view li").first, "“US”, spelt just so, is always Canada")
    for change in "Canada → Mars", "Mars → no entity":
        page.get_by_role("button", name="Undo").first.click()
        says(page.locator("#view-changes"), f"“US”: {change}")
    assert (home.json("rule", "list"), list(home.kb().overrides.references)) == ([], [])


def test_the_changes_of_others_arrive_and_one_that_outranks_a_correction_is_named(page, home):
    details = ready(page, TEXT)
    mark(page, "Mercury").click()
    (rules := home.folder / "rules.csv").write_text("kind,entity\nblock,Mercury (planet)\nblock,Sun\n")
    home.ok("rule", "import", rules)
    says(details, "blocks a likelier entity")
    page.get_by_label("Search for another entity").fill("Mercury (planet)")
    press(page, "Pick Mercury (planet)")
    says(details.locator(".error:visible"), "It is stored, but “Mercury” is still")
    press(page, "Close")
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Withdraw").first.click()
    says(page.locator("#view-changes"), "→ Mercury (planet)")
    assert [each["entity"] for each in home.json("rule", "list")] == ["Sun"]


def test_a_lost_reply_ends_in_the_true_state(page, home):
    ready(page, TEXT)
    outcome = page.locator("#outcome")
    mark(page, "Mercury").click()
    page.route("**/corrections", lambda route: route.fulfill(status=502, body="<html>Bad gateway"), times=1)
    press(page, "Pick Mercury (element)")
    says(outcome, "It has not been stored.")

    page.route("**/corrections", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Pick Mercury (element)")
    says(outcome, "it is not known yet whether this is stored")
    says(outcome, f"It is stored, in release {home.linker().release}. “Mercury” is now Mercury (element).")

    page.route("**/link", lambda route: route.abort())
    press(page, "It is no entity")
    is_done(page, "Mercury", "no entity")
    says(page.locator("#details"), "The marks and entities are out of date.")
    page.unroute("**/link")
    says(page.locator("#heading"), "Mercury → no entity")
    expect(page.locator(".error:visible")).to_have_count(0)


def test_a_failed_start_and_a_slow_correction_leave_a_sensible_state(page):
    page.route("**/release", lambda route: route.abort(), times=1)
    page.reload()
    says(page.locator("#report"), "The service cannot be reached.")
    link(page, TEXT)
    details, held = ready(page, TEXT), []
    page.route("**/corrections", lambda route: held.append(route))
    mark(page, "Mercury").click()
    press(page, "Pick Mercury (element)")
    link(page, "Jakarta is on Java.")
    held[0].continue_()
    says(page.locator("#report"), "“Mercury” is Mercury (element).")
    expect(details).to_be_hidden()
    expect(page.locator("#linked")).to_have_text("Jakarta is on Java.")


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"])
def test_opening_a_mark_moves_nothing_and_messages_and_results_are_in_view(browser, home, viewport, scheme, tmp_path):
    with workbench(browser, home.url, viewport, color_scheme=scheme) as page:
        details, mercury = ready(page, STORY), mark(page, "Mercury")
        mercury.evaluate("mark => mark.scrollIntoView({block: 'start'})")
        before = mercury.bounding_box()
        mercury.click()
        expect(details).to_be_in_viewport(ratio=1)
        assert mercury.bounding_box() == before
        page.get_by_label("Search for another entity").fill("Ja")
        found = page.locator("#corrections li").first
        expect(found).to_be_in_viewport(ratio=1)
        page.reload()
        expect(found).to_be_in_viewport(ratio=1)
        page.route("**/corrections", lambda route: route.fulfill(status=403, json={"detail": "MENTIONARY_TOKEN"}))
        press(page, "It is no entity")
        expect(details.get_by_text("This service does not take changes.")).to_be_in_viewport(ratio=1)
        page.screenshot(path=tmp_path / "mark.png")
        press(page, "Close")
        assert mercury.bounding_box() == before


@pytest.mark.slow
def test_a_finger_selects_words_and_corrects_them(browser, home, tmp_path):
    with workbench(browser, home.url, PHONE, has_touch=True, is_mobile=True) as page:
        ready(page, STORY + "We saw the zorblat there.")
        page.evaluate("scrollTo(0, 1e6)")
        select(page, "zorblat")
        box = page.evaluate("getSelection().getRangeAt(0).getBoundingClientRect().toJSON()")
        page.evaluate("getSelection().removeAllRanges()")
        expect(page.locator("#selected")).to_be_hidden()
        # Only this way of touching has a long press, which selects a word.
        screen, point = page.context.new_cdp_session(page), {"x": int(box["x"]) + 9, "y": int(box["y"]) + 9}
        screen.send("Emulation.setEmitTouchEventsForMouse", {"enabled": True})
        screen.send("Input.emulateTouchFromMouseEvent", point | {"type": "mousePressed", "button": "left"})
        expect(page.locator("#selected")).to_be_visible()
        screen.send("Input.emulateTouchFromMouseEvent", point | {"type": "mouseReleased", "button": "left"})
        screen.send("Emulation.setEmitTouchEventsForMouse", {"enabled": False})
        page.get_by_role("button", name="Link “zorblat”").tap()
        says(page.locator("#heading"), "zorblat: not marked")
        assert is_uncovered(mark(page, "zorblat"))
        page.get_by_label("Search for another entity").fill("Mars")
        page.get_by_role("button", name="Pick Mars").tap()
        is_done(page, "zorblat", "Mars")
        page.screenshot(path=tmp_path / "touch.png")


@pytest.mark.slow
def test_the_keyboard_alone_links_corrects_and_undoes(page):
    def tab_to(target, key="Tab"):
        expect(target).to_be_attached()
        for _ in range(40):
            if target.evaluate("target => target === document.activeElement"):
                return expect(target).to_be_in_viewport()
            page.keyboard.press(key)
        pytest.fail(f"{key} does not reach {target}")

    def enter(target, text="", key="Tab"):
        tab_to(target, key)
        page.keyboard.type(text)
        page.keyboard.press("Enter")

    enter(page.get_by_label("Token"), TOKEN)
    expect(page.get_by_label("Token")).to_have_count(0)
    enter(page.get_by_role("button", name="Link", exact=True))
    enter(page.get_by_role("button", name="Skip the marks"))
    enter(page.get_by_label("Other words"), "CLOSEST")
    says(page.locator("#heading"), "closest: not marked")
    enter(page.get_by_text("Change the bounds"))
    enter(later := page.get_by_role("button", name="End later"))
    says(page.locator("#heading"), "closest planet: not marked")
    expect(later).to_be_focused()
    enter(page.get_by_label("Search for another entity"), "Venus", "Shift+Tab")
    enter(page.locator("#corrections").get_by_role("button", name="Pick Venus"))
    is_done(page, "closest planet", "Venus")
    page.keyboard.press("Escape")
    expect(mark(page, "closest planet")).to_be_focused()
    enter(page.get_by_role("link", name="History"))
    enter(page.get_by_role("button", name="Undo"))
    says(page.locator("#view-changes"), "“closest planet”: Venus → no entity")
    expect(page.locator("#view-status")).to_be_focused()
