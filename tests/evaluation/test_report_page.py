import pytest
import turbohtml

from mentionary.evaluation.outcomes import CAUSES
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


def test_the_page_names_what_the_wiki_lacks_and_each_causes_remedy(example, tmp_path):
    rows = [labelled(TEXT, "Sun", f"Sun <{number}>") for number in (7, *range(40))]
    example.ok("evaluate", write_lines(tmp_path / "gold.jsonl", rows), "--report", tmp_path / "a.html", "--spot", "all")
    page = turbohtml.parse((tmp_path / "a.html").read_text())
    titles = [each.text.strip() for each in page.select(".titles li")]
    assert (titles[0], len(titles), "which the release lacks" in page.text) == ("Sun <7> ×2", 40, True)
    remedies = {each.select("strong")[0].text: each.select("code")[0].text for each in page.select("td:has(strong)")}
    assert remedies.keys() == set(CAUSES)
    assert (remedies["pruned"], remedies["no candidate"]) == ("--threshold", "rule always")


def test_no_sign_or_number_is_a_reason(example, tmp_path):
    home = example.copy(tmp_path)
    home.teach("Mercury", "Mercury (fund)", ["Then Mercury pays $ 1 or £ 25 in cash."])
    (link,) = home.linker().link("So Mercury pays $ 1 or £ 25.", [(3, 10)], explain=True)
    assert "pays" in dict(link.explanation.words)
    assert all(word.isalpha() for word, _ in link.explanation.words)


def test_no_function_word_is_a_reason(example):
    text = "In the morning, Mercury is close to the Sun and hard for us to see. Java is for coffee, and to Jakarta."
    words = {word.lower() for link in example.linker().link(text, explain=True) for word, _ in link.explanation.words}
    assert "sun" in words and not words & {"in", "to", "for", "the", "is", "and"}
