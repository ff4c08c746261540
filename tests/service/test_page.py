from playwright.sync_api import expect

from support.browser import chromium
from support.service import TOKEN, serving

TEXT = "😀 <img src=x> Mercury is the closest planet to the Sun. The band Java played."


def test_a_user_links_looks_and_corrects_by_keyboard_on_a_narrow_screen(correctable):
    with serving(correctable) as client, chromium() as browser:
        page, requests, errors = browser.new_page(viewport={"width": 360, "height": 700}), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(client.url)
        status, details = page.locator("#status"), page.locator("#details")
        expect(page.locator("#release")).to_contain_text("release 1")
        page.get_by_label("Text", exact=True).fill(TEXT)
        for key in "Tab", "Enter":
            page.keyboard.press(key)
        expect(status).to_have_text("4 of 4 mentions linked.")
        assert (page.locator("#linked").inner_text(), page.locator("img").count()) == (TEXT, 0)

        for key in "Tab", "Tab", "End":
            page.keyboard.press(key)
        expect(status).to_have_text("0 of 4 mentions linked.")
        for key in "Home", "Tab", "Enter":
            page.keyboard.press(key)
        for shown in "Mercury → Mercury (planet)", "Mercury (element)", "Words: ":
            expect(details).to_contain_text(shown)

        page.get_by_role("button", name="Pick Mercury (element)").press("Enter")
        expect(status).to_have_text("The token is missing or wrong.")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Pick Mercury (element)").press("Enter")
        expect(details).to_contain_text("Mercury → Mercury (element)", timeout=60_000)

        for key in "Escape", "Tab", "Tab", "Tab", "Space":
            page.keyboard.press(key)
        page.get_by_label("Another title").fill("Java & 'friends'")
        page.keyboard.press("Enter")
        expect(details).to_contain_text("Java → Java & 'friends'", timeout=60_000)
        expect(status).to_contain_text("Release 3 has the correction.")
        page.screenshot(path=correctable.folder / "narrow.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert (errors, [url for url in requests if not url.startswith(client.url)]) == ([], [])
