"""Outside things that some tests need."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "example"


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def real_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        missing(f"needs the real data in {path}")
    return path
