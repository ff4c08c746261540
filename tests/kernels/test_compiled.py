"""The kernels that the tests run are compiled ones, and `make test-checked` runs those that check their indices."""

import os
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES

import numpy as np
import pytest

from mentionary.text.kernels import token_loops
from support.needs import ROOT

KERNELS = sorted(ROOT.glob("pipelines/**/kernels/[!_]*.py"))


def test_every_kernel_is_compiled():
    names = [".".join(path.relative_to(ROOT / "pipelines").with_suffix("").parts) for path in KERNELS]
    assert len(names) > 20
    assert [name for name in names if not import_module(name).__file__.endswith(tuple(EXTENSION_SUFFIXES))] == []


@pytest.mark.skipif(not os.environ.get("MENTIONARY_CHECKED"), reason="only for make test-checked")
def test_the_checked_build_refuses_an_index_past_the_end():
    codes, gaps, vocabulary = np.zeros(2, np.int32), np.zeros(2, np.uint8), np.zeros((1, 5), np.int64)
    with pytest.raises(IndexError):  # in an inlined helper, with the GIL released
        token_loops.describe(codes, gaps, vocabulary, np.array([0]), np.array([3]))
