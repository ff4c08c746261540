"""Outside things that some tests need."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "example"
# Read on import, before the tests hide the user's variables and leave the working folder.
DATA = Path(os.environ.get("MENTIONARY_DATA") or ROOT.parent / "shared" / "data").expanduser().resolve()


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def real_data(name):
    path = DATA / name
    if not path.exists():
        missing(f"needs the real data in {path}: see docs/data.md")
    return path
