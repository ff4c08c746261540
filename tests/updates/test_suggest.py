import json

from support.home import write_lines

FILLER = "and so on " * 60


def test_doubts_become_examples_that_retrain_takes(example, tmp_path):
    texts = [f"{FILLER}é number {n} was sold to Zorkcorp\0 near Rome. {FILLER}" for n in range(5)] + ["We met Blip."]
    home, corpus = example.copy(tmp_path), write_lines(tmp_path / "texts.jsonl", [{"text": text} for text in texts])
    rows = [json.loads(line) for line in home.ok("suggest", corpus).splitlines()]
    links = [(row["text"], link) for row in rows for link in row["links"]]
    assert [text[link["start"] : link["end"]] for text, link in links] == ["Zorkcorp"] * 3 + ["Blip"]
    assert all(len(text) < 420 and link["title"] is None for text, link in links)
    for _, link in links[:3]:
        link["title"] = "Zork Corporation"
    home.ok("retrain", "--examples", write_lines(tmp_path / "fixed.jsonl", rows[:3]))
    assert home.title(texts[4], "Zorkcorp") == "Zork Corporation"
    assert "Zorkcorp" not in [
        json.loads(line)["links"][0]["mention"] for line in home.ok("suggest", corpus).splitlines()
    ]


def test_an_empty_corpus_is_named(example, tmp_path):
    assert "holds no text" in example.error("suggest", write_lines(tmp_path / "texts.jsonl", []))
