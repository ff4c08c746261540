"""A flipped byte or a missing file, in each artefact."""

import random

import pytest

from mentionary.storage.layout import Folder
from mentionary.storage.parquet import has_broken_seal, write_sealed
from support.corrections import BAND, has_learnt


def artefacts(home):
    return sorted(path for kind in Folder for path in (home.path / kind).rglob("*.*"))


def damage(path, fault, chance):
    data = bytearray(path.read_bytes())
    data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    path.write_bytes(data) if fault == "damaged" else path.unlink()


def named(home):
    outcome = home.run("verify")
    assert bool(outcome.code) == bool(outcome.out)
    return outcome.out.splitlines()


@pytest.mark.parametrize("fault", ["damaged", "missing"])
def test_verify_names_each_file(taught, tmp_path, fault):
    home, chance = taught.copy(tmp_path), random.Random(0)
    assert {path.relative_to(home.path).parts[0] for path in artefacts(home)} == set(Folder)
    for path in artefacts(home):
        whole = path.read_bytes()
        damage(path, fault, chance)
        assert named(home) == [f"{fault}: {path}"]
        path.write_bytes(whole)
    assert named(home) == []


@pytest.mark.parametrize("fault", ["damaged", "missing"])
@pytest.mark.parametrize("at_once", [1000, pytest.param(1, marks=pytest.mark.slow)])
def test_the_next_build_replaces_each_file(taught, builds, tmp_path, fault, at_once):
    home, chance = taught.copy(tmp_path), random.Random(at_once)
    paths = artefacts(home)
    for first in range(0, len(paths), at_once):
        for path in paths[first : first + at_once]:
            damage(path, fault, chance)
        home.ok(*builds[0])
        assert named(home) == [], paths[first]
        assert (home.stored(), has_learnt(home, BAND)) == (taught.stored(), True)


def test_a_refresh_does_not_inherit_damage(taught, builds, tmp_path):
    home, chance = taught.copy(tmp_path), random.Random(0)
    for path in artefacts(home):
        damage(path, "damaged", chance)
    assert "makes a new basis" in home.run(*builds[1]).err
    home.ok("verify", "--release", home.current()["id"])
    assert has_learnt(home, BAND)
    assert {each.endswith("(not in the current release)") for each in named(home)} == {True}


def test_verify_checks_an_export(taught, new_home):
    export = new_home()
    taught.ok("export", export.path)
    export.ok("verify")
    damage(path := next(export.path.glob("graph/*/*.pack")), "damaged", random.Random(0))
    assert named(export) == [f"damaged: {path}"]


def test_every_byte_of_a_stored_corpus_counts(tmp_path):
    write_sealed(path := tmp_path / "corpus.parquet", ["A text."])
    data = path.read_bytes()
    assert not has_broken_seal(data)
    assert all(has_broken_seal(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]) for at in range(len(data)))
