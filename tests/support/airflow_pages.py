"""Mentionary's pages as an operator has them: in a browser, inside Airflow's frame."""

from contextlib import contextmanager
from urllib.request import Request

from playwright.sync_api import expect

from support.airflow import DIRECT
from support.browser import chromium

DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 390, "height": 844}


def page_text(airflow, path):
    request = Request(f"{airflow.url}/mentionary/{path}", headers={"Cookie": f"_token={airflow.token}"})
    return DIRECT.open(request).read().decode()


@contextmanager
def logged_in(airflow, user="admin", password=None):
    with chromium() as browser:
        page = browser.new_context(viewport=DESKTOP).new_page()
        page.goto(airflow.url)
        page.locator("input[name=username]").fill(user)
        page.locator("input[name=password]").fill(password or airflow.password)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Mentionary").first.click()
        page.frame_locator("iframe").get_by_role("link", name="All releases").wait_for()
        expect.set_options(timeout=30_000)  # the server shares its cores with the scheduler and the tasks
        try:
            yield page, page.frame_locator("iframe")
        finally:
            expect.set_options(timeout=None)


def button_of(frame, action, meaning):
    """Opens an action, and returns the button that confirms it."""
    frame.get_by_text(f"{action}…").click()
    expect(frame.locator("details[open]")).to_contain_text(meaning)
    return frame.get_by_role("button", name=action)


def confirm(frame, action, meaning):
    button_of(frame, action, meaning).click()


def show_mention(frame, text):
    frame.get_by_label("Mention").fill(text)
    frame.get_by_role("button", name="Show").click()
    frame.get_by_role("heading", name=f"“{text}”").wait_for()
