import pytest

from support.browser import chromium
from support.home import write_lines

TEXT = "Red Mars and <script>alert(1)</script> Zork met Venus near the Sun in Rome."


def links(*items):
    return [
        {"start": TEXT.index(mention), "end": TEXT.index(mention) + len(mention), "title": title, "score": score}
        for mention, title, score in items
    ]


@pytest.fixture
def files(tmp_path):
    gold = links(("Mars", "Mars", 1), ("Zork", None, 1), ("Venus", "Venus", 1), ("Sun", "Sun", 1), ("Rome", "Rome", 1))
    stored = links(
        ("Red Mars", "Mars", 0.8),
        ("Zork", None, 0),
        ("Venus", "Venus", 0.9),
        ("Sun", "<img src=x>", 0.7),
        ("Rome", "Rome", 0.2),
    )
    return [
        write_lines(tmp_path / name, [{"id": "<b>", "text": TEXT, "links": each}])
        for name, each in (("g", gold), ("s", stored))
    ]


def test_the_figures_for_raw_text(example, files):
    (report,) = example.json("evaluate", files[0], "--predictions", files[1], "--threshold", 0.5)
    assert report["spotting"] == {
        "exact": pytest.approx({"precision": 0.8, "recall": 0.8, "f1": 0.8}),
        "overlap": {"precision": 1, "recall": 1, "f1": 1},
    }
    assert report["end_to_end"] == {
        "exact": pytest.approx({"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7}),
        "overlap": pytest.approx({"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7}),
    }
    assert (report["nil_accuracy"], report["calibration_error"]) == (1, pytest.approx((0.8 + 0.1 + 0.7) / 3))
    assert report["errors"] == {"not spotted": 1, "no candidate": 0, "wrong candidate": 1, "pruned": 1, "spurious": 1}


def test_an_entity_that_is_no_candidate_is_told_from_a_wrong_choice(example, tmp_path):
    rows = [
        {"text": "Toxic liquid Mercury", "links": [{"start": 13, "end": 20, "title": title}]}
        for title in ("Rome", "Mercury (planet)")
    ]
    (report,) = example.json("evaluate", write_lines(tmp_path / "gold.jsonl", rows))
    assert (report["errors"]["no candidate"], report["errors"]["wrong candidate"]) == (1, 1)


def test_flaws_come_with_counts_and_places(example, tmp_path):
    spans = [(0, 8, "Mars"), (4, 8, "Nowhere"), (70, 900, "Rome")]
    rows = [
        {"id": "a", "text": TEXT, "links": [dict(zip(("start", "end", "title"), span, strict=True)) for span in spans]}
    ]
    empty = {"id": "b", "text": "Nothing.", "links": []}
    outcome = example.run("evaluate", write_lines(tmp_path / "gold.jsonl", [*rows, empty]))
    for line in (
        "1 x span outside its text (left out), first in document a at [70, 900]",
        "1 x span that overlaps another, first in document a at [4, 8]",
        "1 x title that the wiki does not have, first in document a at [4, 8]",
        "1 x document with no links, first in document b",
    ):
        assert line in outcome.err
    assert "2 x document with no links" in example.error("evaluate", write_lines(tmp_path / "none.jsonl", [empty] * 2))


def test_the_report_is_one_page_in_which_markup_stays_text(example, files, tmp_path):
    example.ok("evaluate", files[0], "--predictions", files[1], "--report", path := tmp_path / "report.html")
    with chromium() as browser:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert all(part in page.inner_text("body") for part in ("<script>alert(1)</script>", "<img src=x>", "<b>"))
        assert [page.locator(name).count() for name in ("script", "img", "b", "svg")] == [0, 0, 0, 2]
        assert requests == [path.as_uri()]


def test_a_report_never_replaces_its_input(example, files):
    assert "would overwrite" in example.error("evaluate", files[0], "--report", files[0])
