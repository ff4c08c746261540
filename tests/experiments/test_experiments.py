import pytest

from mentionary.experiments import FIRST_PAPER, SECOND_PAPER
from support.dumps import topical_pages
from support.home import labelled, write_lines


def rows_by_name(results):
    return {
        each["name"]: [{k: v for k, v in row.items() if k != "seconds"} for row in each["rows"]] for each in results
    }


def test_the_first_papers_experiments_are_seeded_and_recorded(new_home, database_url):
    home = new_home(topical_pages(150), database_url=database_url, keep_missing_targets=True)
    results = home.json("experiment")
    assert home.json("experiment", "--recorded") == results
    tables = rows_by_name(results)
    assert list(tables) == list(FIRST_PAPER)
    assert tables["senses"][1:] == [{"senses": 2, "mentions": 3, "mean annotations": 2 * 150 / 3}]
    for split in "90/10", "by article":
        *models, baseline = (row for row in tables["words"] if row["split"] == split)
        assert (len(models), baseline["baseline"]) == (8, "most common sense")
        assert all(row["P A2"] > 0.95 > baseline["P A2"] and row["P C"] >= row["P E"] for row in models)
    assert len({row.get("classifier") for row in tables["classifiers"]} - {None}) == 5
    assert all(row["R E"] <= row["P E"] for name in ("pruners", "thresholds") for row in tables[name])
    again, other = (rows_by_name(home.json("experiment", "Words", "--seed", seed))["words"] for seed in (0, 1))
    assert again == tables["words"] != other
    assert "the first paper's Table 3" in home.ok("experiment", "words", "--recorded")


@pytest.mark.slow
def test_the_second_papers_ablations_have_intervals(biographies, tmp_path):
    gold = write_lines(tmp_path / "gold.jsonl", [labelled("The volcano of Java has rice.", "Java", "Java (island)")])
    results = biographies.copy(tmp_path).json("experiment", "supervision", "candidates", "--seeds", 2, "--gold", gold)
    tables = rows_by_name(results)
    assert [row["measured on"] for row in tables["supervision"]] == ["held-out articles"] * 2 + ["gold.jsonl"] * 2
    assert all(row["±95%"] >= 0 for row in tables["supervision"])
    recalls = [row["recall"] for row in tables["candidates"][:7]]
    assert recalls == sorted(recalls)
    assert all(0.3 < row["accuracy"] <= recalls[2] for row in tables["supervision"][:2])


@pytest.mark.slow
def test_every_experiment_runs_by_default(biographies, tmp_path):
    tables = rows_by_name(biographies.copy(tmp_path).json("experiment", "--seeds", 1))
    assert list(tables) == [*FIRST_PAPER, *SECOND_PAPER]
    assert [len(tables[name]) for name in ("ablations", "documents")] == [4, 4]


def test_mistakes(example):
    assert "no experiment 'table9'" in example.error("experiment", "table9")
    assert "Give --gold" in example.error("experiment", "ablations")
