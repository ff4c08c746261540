import random

import pytest

from support.biographies import PLACES
from support.dumps import TOPICS, topical_sentence, write_dump
from support.home import labelled, write_lines


def gold_file(path, size, wrong_share):
    """Sentences with three places each."""
    chance, rows = random.Random(0), []
    for places in (chance.sample(PLACES, 3) for _ in range(size // 3)):
        text = "The deal visited {} and met with {} for flights to {} today.".format(*places)
        titles = ("Other" if chance.random() < wrong_share else place for place in places)
        rows.append(
            {"text": text, "links": [labelled(text, *pair)["links"][0] for pair in zip(places, titles, strict=True)]}
        )
    return write_lines(path, rows)


@pytest.mark.parametrize("method", ["prior", "local", "graph", "full"])
def test_a_score_counts_the_chance_that_no_candidate_is_right(biographies, tmp_path, method):
    """In this wiki, one link in nine on a place leads to an entity that no other article knows."""
    gold = gold_file(tmp_path / "gold.jsonl", 900, 1 / 9)
    (report,) = biographies.json("evaluate", gold, "--method", method, "--threshold", 0)
    # `graph` spreads its raw chances over all candidates, and so few held-out links mend only part of that.
    assert report["calibration_error"] < (0.2 if method == "graph" else 0.08)
    link = biographies.linker().link("The deal visited Oslo today.", method=method, top_k=5).links[0]
    scores = [candidate.score for candidate in link.candidates]
    assert (scores[0], scores) == (link.score, sorted(scores, reverse=True))
    assert link.score < 0.97
    assert sum(scores) <= 1.001


def test_calibrate_adapts_scores_and_threshold_and_later_releases_keep_them(new_home, tmp_path):
    home, chance = new_home({"Trip": " ".join(f"[[{place}]]" for place in PLACES * 9)}), random.Random(0)
    gold, built = gold_file(tmp_path / "gold.jsonl", 900, 0.4), home.linker()
    report = home.json("calibrate", gold)
    assert all(each["error_after"] < 0.1 < 0.2 < each["error_before"] for each in report["methods"].values())
    home.teach("Java", "Java (island)", [topical_sentence(chance, next(iter(TOPICS)), "Java")])
    home.ok("build", write_dump(tmp_path / "next.xml", {"Trip": " ".join(f"[[{place}]]" for place in PLACES * 10)}))
    assert [release["kind"] for release in home.json("releases")] == ["build", "update", "calibration", "build"]
    assert home.linker().threshold == report["threshold"]
    assert 0.5 < home.linker().link("In Oslo").links[0].score < 0.7 < 0.8 < built.link("In Oslo").links[0].score
    assert "Release 5 is current" in home.ok("calibrate", "--reset")
    assert (home.linker().link("In Oslo").links[0].score > 0.8, home.linker().threshold) == (True, built.threshold)


def test_too_little_gold_is_refused(biographies, tmp_path):
    assert "only 9 mentions have a candidate" in biographies.error(
        "calibrate", gold_file(tmp_path / "g.jsonl", 10, 0.5)
    )
    assert "either gold files or --reset" in biographies.error("calibrate")
    assert len(biographies.json("releases")) == 1
