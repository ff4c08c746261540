"""Linking reads only files that have been checked since they last changed."""

import os
import random
import time
from unittest import mock

import numpy as np
import pytest

from mentionary.errors import Damaged
from mentionary.storage import checked_files
from mentionary.storage.checked_files import CheckedFiles, checked_checksum
from mentionary.storage.files import checksum
from mentionary.storage.packs import write_pack

TEXT = "Mercury orbits the Sun, and Java is a programming language."


def flip(path, place):
    """In place, and with the time of modification set back."""
    before = path.stat()
    with path.open("r+b") as file:
        os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, place)[0] ^ 0x41]), place)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(0.06)  # past a tick of the file system's clock, and the next look


@pytest.fixture
def large(tmp_path):
    write_pack(path := tmp_path / "large.pack", {"numbers": np.arange(300_000)})
    time.sleep(0.06)
    return path


def test_a_large_file_is_read_once_for_each_change(large):
    with mock.patch.object(checked_files, "_read", side_effect=checked_files._read) as read:
        assert checked_checksum(large) == checked_checksum(large) == checksum(large)
        assert read.call_count == 1
        flip(large, 9999)
        for _ in range(2):
            with pytest.raises(Damaged, match=r"large\.pack is missing or damaged"):
                checked_checksum(large)


def test_it_does_without_a_cache(large, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(large))
    assert checked_checksum(large) == checksum(large)


def test_only_other_bytes_disturb_an_open_file(large):
    (files := CheckedFiles()).checked(large)
    flip(large, 9999)
    with pytest.raises(Damaged, match="changed since it was opened"):
        files.expect_unchanged()
    flip(large, 9999)
    files.expect_unchanged()
    large.unlink()
    time.sleep(0.06)
    files.expect_unchanged()


def test_no_changed_byte_of_a_home_gives_another_answer(example, tmp_path):
    home, chance, refused = example.copy(tmp_path), random.Random(0), 0
    held = home.linker()
    expected = held.link(TEXT, explain=True)
    for path in (each for each in home.snapshot().files() if each.suffix == ".pack"):
        flip(path, place := chance.randrange(path.stat().st_size))
        with pytest.raises(Damaged, match=path.name):
            held.link(TEXT)
        try:
            assert home.linker().link(TEXT, explain=True) == expected
        except Damaged as error:
            refused += path.name in str(error)
        flip(path, place)
        assert held.link(TEXT, explain=True) == expected
    assert refused > 10
