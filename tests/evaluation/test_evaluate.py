import json

import pytest

from support.home import span_of, write_lines


def document(name, text, titles):
    links = [
        dict(zip(("start", "end"), span_of(text, mention), strict=True), title=title)
        for mention, title in titles.items()
    ]
    return {"id": name, "text": text, "links": links}


FIRST, SECOND = "Toxic liquid mercury, Mars, Zork and Venus, under the Sun.", "Java code, and Mars."
GOLD = [
    document("a", FIRST, {"mercury": "quicksilver", "Mars": "Mars", "Zork": "Zork", "Venus": None}),
    document("b", SECOND, {"Java": "Java", "Mars": "Mars"}),
]


@pytest.fixture
def gold(tmp_path):
    return write_lines(tmp_path / "gold.jsonl", GOLD)


def test_the_figures(example, gold):
    (report,) = example.json("evaluate", gold)
    assert (report["documents"], report["mentions"], report["nil_mentions"]) == (2, 5, 1)
    assert {
        name: report[name] for name in ("accuracy", "precision", "micro_f1", "macro_f1", "mention_mean", "ceiling")
    } == pytest.approx(
        {
            "accuracy": 3 / 5,
            "precision": 3 / 5,
            "micro_f1": 3 / 5,
            "macro_f1": (2 / 3 + 1 / 2) / 2,
            "mention_mean": 2 / 4,
            "ceiling": 4 / 5,
        }
    )
    assert report["prior"]["accuracy"] == example.json("evaluate", gold, "--method", "prior")[0]["accuracy"] == 3 / 5
    assert example.json("evaluate", gold, "--threshold", "1")[0]["answers"] == 0
    assert "prior" in example.ok("evaluate", gold)


def test_a_spotted_answer_on_no_gold_span_is_wrong(example, gold):
    (report,) = example.json("evaluate", gold, "--spot", "all")
    assert (report["right"], report["answers"]) == (3, 6)


def test_stored_results_score_as_the_linker_does(example, gold, tmp_path):
    (stored := tmp_path / "results.jsonl").write_text(example.ok("link", "--input", gold))
    (report,), (direct,) = (
        example.json("evaluate", gold, *how) for how in (["--predictions", stored], ["--spot", "all"])
    )
    assert report == {name: direct[name] for name in report} | {"method": "predictions"}


def test_another_linkers_results_need_no_release(new_home, gold, tmp_path):
    titles = {"mercury": "https://en.wikipedia.org/wiki/Quicksilver", "Mars": "mars", "Zork": None}
    stored = write_lines(tmp_path / "results.jsonl", [document("a", FIRST, titles)])
    (report,) = new_home().json("evaluate", gold, "--predictions", stored)
    assert (report["accuracy"], report["precision"], sum(report["flaws"].values())) == (2 / 5, 1, 1)
    stored.write_text(json.dumps(document("other", FIRST, titles)))
    assert "No prediction has the id" in new_home().error("evaluate", gold, "--predictions", stored)
