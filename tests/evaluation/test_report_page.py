import pytest

from support.browser import chromium
from support.home import labelled, write_lines

TEXT = "Mercury is the closest planet to the Sun."


@pytest.fixture
def gold(tmp_path):
    return write_lines(
        tmp_path / "gold.jsonl", [labelled(TEXT, "Mercury", "Mercury (element)"), labelled(TEXT, "Sun", "Sun")]
    )


def test_top_k_lowers_the_ceiling_and_changes_no_cause(example, gold):
    (every,), (best,) = (example.json("evaluate", gold, *options) for options in ((), ("--top-k", 1)))
    assert (every["ceiling"], best["ceiling"], best["errors"]["wrong candidate"]) == (1, 0.5, 1)


@pytest.mark.parametrize("spot", [(), ("--spot", "all")])
def test_the_page_says_how_it_measured_and_fits_a_phone(example, gold, tmp_path, spot):
    example.ok("evaluate", gold, "--report", tmp_path / "report.html", *spot)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
        page.goto((tmp_path / "report.html").as_uri())
        text = page.locator("body").inner_text()
        assert all(part in text for part in ("Release 1", "the most common sense", "ceiling"))
        assert ("Spotting, exact" in text, "spans were given" in text) == (bool(spot), not spot)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.get_by_role("row", name="pruned").locator(".bar div").evaluate("bar => bar.offsetWidth") == 0


def test_no_function_word_is_a_reason(example):
    text = "In the morning, Mercury is close to the Sun and hard for us to see. Java is for coffee, and to Jakarta."
    words = {word.lower() for link in example.linker().link(text, explain=True) for word, _ in link.explanation.words}
    assert "sun" in words and not words & {"in", "to", "for", "the", "is", "and"}
