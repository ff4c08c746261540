"""No command overwrites what it reads."""

import os

import pytest

from support.home import labelled, write_lines

GOLD = [labelled("Venus is hot.", "Venus", "Venus")]


def other_names(path):
    os.link(path, hard := path.with_stem("hard"))
    (soft := path.with_stem("soft")).symlink_to(path)
    (folder := path.with_name("same")).symlink_to(path.parent)
    return path, hard, soft, folder / path.name, os.path.relpath(path), path.parent / "new" / ".." / path.name


@pytest.mark.parametrize("option", ["--input", "--only"])
def test_link_keeps_its_inputs_under_any_name(example, tmp_path, option):
    (kept := tmp_path / "kept.csv").write_text(content := "title,text\nVenus,Venus is hot.\n")
    inputs = {"--input": write_lines(tmp_path / "texts.jsonl", GOLD), option: kept}
    for output in other_names(kept):
        assert "would overwrite" in example.error("link", *sum(inputs.items(), ()), "--output", output)
        assert kept.read_text() == content


def test_link_keeps_the_file_behind_standard_input(example, tmp_path):
    before = (kept := write_lines(tmp_path / "a.jsonl", GOLD)).read_text()
    with kept.open() as file, example.start("link", "--input", "-", "--output", kept, stdin=file) as process:
        assert "would overwrite standard input" in process.communicate()[1]
    assert kept.read_text() == before


def test_link_keeps_an_input_folder_and_what_it_points_to(example, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "a.jsonl").symlink_to(kept := write_lines(tmp_path / "a.jsonl", GOLD))
    (alias := tmp_path / "alias").symlink_to(folder)
    for output in kept, folder / "a.jsonl", alias / "below" / "new.csv":
        assert "apart from the input" in example.error("link", "--input", folder, "--output", output)
    assert ([path.name for path in folder.iterdir()], "Venus is hot" in kept.read_text()) == (["a.jsonl"], True)
    for _ in range(2):
        example.ok("link", "--input", folder, "--output", tmp_path / "out.csv")


def test_a_report_replaces_only_an_earlier_one(example, tmp_path):
    gold, page = write_lines(tmp_path / "gold.jsonl", GOLD), tmp_path / "notes.html"
    page.write_text(notes := "<!doctype html>\n<title>Mentionary evaluation</title><p>My notes")
    assert "no earlier report" in example.error("evaluate", gold, "--report", page)
    assert page.read_text() == notes
    page.unlink()
    for threshold in "0.123", "0.456":
        example.ok("evaluate", gold, "--report", page, "--threshold", threshold)
        assert threshold in page.read_text()
    empty = write_lines(tmp_path / "predictions.jsonl", [])
    for output in other_names(empty):
        assert "which this command reads" in example.error("evaluate", gold, "--predictions", empty, "--report", output)
