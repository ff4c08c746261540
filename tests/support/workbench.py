"""The page at `/`, used as a person would."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from support.service import TOKEN

TEXT = "😀 <img src=x> Mercury is the closest planet to the Sun. The band Java played for Zorblat on the big rock."
STORY = "They went on and on about it. " * 90 + "So Mercury is the closest planet. " + "They went on. " * 90
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
# A command, a flag, a setting or a field.
_SHOP_TALK = re.compile(r"mentionary |\s--[a-z]|MENTIONARY_|`|\b[a-z]+_[a-z]+\b|\b(?:NIL|null|undefined|false)\b")
expect.set_options(timeout=60_000)


@contextmanager
def workbench(browser, url, viewport=DESKTOP, **options):
    with browser.new_context(viewport=viewport, **options) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        assert (errors, [each for each in requests if not each.startswith((url, "data:"))]) == ([], [])


def says(place, words):
    expect(place).to_contain_text(words)
    assert not _SHOP_TALK.search(place.inner_text()), place.inner_text()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def mark(page, words):
    return page.locator("#linked").get_by_role("button", name=words, exact=True)


def unlock(page, token=TOKEN):
    page.get_by_label("Token").first.fill(token)
    page.keyboard.press("Enter")


def link(page, text, shown=None):
    page.get_by_label("Text", exact=True).fill(text)
    press(page, "Link")
    expect(page.locator("#linked")).to_have_text(shown or text)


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


def is_uncovered(target):
    """Tells whether the top and the bottom of an element are what a finger would touch there."""
    return target.evaluate(
        """(target) => {
            const { left, top, bottom } = target.getBoundingClientRect();
            return [top + 2, bottom - 2].every((y) => target.contains(document.elementFromPoint(left + 4, y)));
        }"""
    )
