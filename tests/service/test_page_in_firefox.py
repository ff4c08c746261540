"""One pass through all that the page does, in another browser."""

import pytest

from support.airflow import wait_for
from support.firefox import ENTER, ESCAPE, firefox
from support.service import TOKEN, serving
from support.workbench import STORY

PAGE = f"<style>p {{}}</style><p>{STORY}</p><p>We met <b>James</b> Gosling &amp; the big rock.</p>"
WORDS_ON_SCREEN = """
    const words = document.getElementById("linked").lastChild, range = new Range();
    range.setStart(words, words.data.indexOf("big"));
    range.setEnd(words, words.data.indexOf("."));
    return range.getBoundingClientRect().toJSON();
"""


def button(label):
    return f"(//*[self::button or @role='button'][.='{label}' or @aria-label='{label}'])[1]"


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 500])
def test_firefox_links_corrects_undoes_and_keeps_its_place(correctable, tmp_path, width):
    with serving(correctable) as client, firefox() as page:
        page.do("window/rect", width=width, height=850)
        page.do("url", url=client.url)
        page.type("//input[@type='password']", TOKEN + ENTER)
        page.do(f"element/{page.element('//textarea')}/clear")
        page.type("//textarea", PAGE)
        page.click(button("Link"))
        page.says("status", "It was read as HTML")
        page.click(button("James Gosling"))
        page.click("//summary[.='Change the bounds']")
        page.click(button("Start later"))
        page.says("heading", "Gosling: not marked")
        page.click(button("Keep James Gosling with these bounds"))
        page.says("outcome", "Done: in release 2, “Gosling” is James Gosling.")

        place = page.run("return scrollY")
        for steps in ["refresh"], ["url", "back"]:
            for step in steps:
                page.do(step, **{"url": f"{client.url}/docs"} if step == "url" else {})
            page.says("heading", "Gosling → James Gosling")
            wait_for(lambda: page.run("return scrollY") == place > 0, "the place was lost")

        page.type("//*[@id='details']", ESCAPE)
        box = page.run(WORDS_ON_SCREEN)
        page.drag((box["left"] + 12, box["bottom"] - 6), (box["right"] - 6, box["bottom"] - 6))
        page.click(button("Link “big rock”"))
        page.says("heading", "big rock: not marked")
        page.click("//label[contains(., 'Always')]")
        page.says("reach", "The rule takes “big rock” in any case")
        page.type("//*[@id='corrections']//input[@type='search']", "Jupitr")
        page.element(button("Pick Jupiter"))
        page.screenshot(tmp_path / "search.png")
        page.click(button("Pick Jupiter"))
        page.says("outcome", "Done: in release 3, “big rock” is Jupiter.")
        page.click(button("Close"))
        page.click("//a[.='History']")
        page.click(button("Undo"))
        page.says("view-changes", "“big rock”: Jupiter → no entity")
        page.screenshot(tmp_path / "history.png")
        page.do("url", url=f"{client.url}/docs")
        page.says("routes", "POST /link")
