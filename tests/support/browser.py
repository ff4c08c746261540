import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.needs import missing


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def firefox():
    """Mozilla's own build, which is driven through WebDriver BiDi."""
    if not (program := shutil.which("firefox") or shutil.which("firefox-esr")):
        missing("needs Firefox")
    with sync_playwright() as playwright:
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=program)
        yield browser
        browser.close()
