import json
from unittest import mock

import pytest

from mentionary import Linker, MentionaryError
from mentionary.linking import exports
from mentionary.storage import checked_files
from support.home import Home

TEXT = "The band Java played for Jane Washington in Oslo, near a volcano."


@pytest.fixture
def export(biographies, tmp_path):
    home, export = (
        biographies.copy(tmp_path / "cluster"),
        Home(tmp_path / "laptop", database_url="postgresql://127.0.0.1:1/x"),
    )
    home.teach("Java", "Java (band)", [TEXT])
    home.ok("export", export.path)
    export.origin = home
    return export


def test_an_export_links_as_its_release_does_with_nothing_else(export):
    def answers(linker):
        return [linker.link(TEXT, method=method, spot="names", explain=True) for method in linker.methods]

    expected, files = answers(export.origin.linker()), set(export.path.rglob("*"))
    assert "exists already" in export.origin.error("export", export.path)
    export.origin.path.rename(export.folder / "gone")
    assert answers(export.linker()) == expected
    assert json.loads(export.ok("link", TEXT))["release"] == 2
    assert export.json("evaluate", export.example_file("Java", "Java (band)", [TEXT]))[0]["right"] == 1
    assert "can only link" in export.error("retrain", "Java")
    assert "holds no release 1" in export.error("link", TEXT, "--release", 1)
    assert set(export.path.rglob("*")) == files


def test_any_damage_is_refused_by_name(export):
    for path in (
        each for each in export.path.rglob("*") if each.is_file() and each.name not in ("EXPORT", "README.md")
    ):
        whole = path.read_bytes()
        for damage in lambda p=path, w=whole: p.write_bytes(w[:-9] + bytes([w[-9] ^ 1]) + w[-8:]), path.unlink:
            damage()
            with pytest.raises(MentionaryError, match=f"{path.name} is missing or damaged"):
                Linker.open(export.path)
        path.write_bytes(whole)


def test_the_service_does_not_start_on_a_damaged_export(export):
    path = next(export.path.rglob("graph.pack"))
    path.write_bytes(path.read_bytes()[:-1])
    with export.start("serve", "--port", 0) as server:
        try:
            assert "graph.pack is missing or damaged" in server.communicate(timeout=120)[1]
        finally:
            server.kill()


def test_a_newer_format_is_refused(export):
    manifest = export.path / "release.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    assert "release.json has format 99, from a newer Mentionary" in export.error("link", TEXT)


def test_an_export_opens_without_being_read_if_asked(export, monkeypatch):
    expected, graph = export.linker().link(TEXT), next(export.path.rglob("graph.pack"))
    with mock.patch.object(checked_files, "_read", side_effect=AssertionError("every file was read")):
        assert Linker.open(export.path, verify=False).link(TEXT) == expected
        monkeypatch.setenv("MENTIONARY_VERIFY_EXPORT", "false")
        assert Linker.open(export.path).link(TEXT) == expected
        graph.write_bytes(graph.read_bytes()[:-1])
        with pytest.raises(MentionaryError, match=r"graph\.pack is missing or damaged"):
            Linker.open(export.path).link(TEXT)
        graph.unlink()
        with pytest.raises(MentionaryError, match=r"graph\.pack is missing or damaged"):
            Linker.open(export.path)
    assert "graph.pack" in str(export.run("verify"))


@pytest.mark.parametrize("stopped", [1, 2])
def test_an_export_that_was_stopped_goes_on(export, stopped):
    """Of the same release, or of another. It is left with one file cut short, and some missing."""
    again, copied = export.folder / "again", []

    def copy_some(source, target):
        copied.append(target)
        target.write_bytes(source.read_bytes()[: None if len(copied) < 9 else 10])
        if len(copied) == 9:
            raise KeyboardInterrupt
        return target

    with mock.patch.object(exports.shutil, "copyfile", copy_some):
        assert export.origin.run("export", again, "--release", stopped).code
    with pytest.raises(MentionaryError, match=r"release\.json is missing"):
        Linker.open(again)
    (again / "notes.txt").write_text("mine")
    first = copied[0].stat().st_mtime_ns
    export.origin.ok("export", again)
    assert copied[0].stat().st_mtime_ns == first

    def contents(folder):
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}

    assert contents(again) == contents(export.path) | {"notes.txt": b"mine"}
