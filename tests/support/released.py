"""What released code has left for the tests."""

import tarfile

from support.home import Home
from support.needs import ROOT

FOLDER = ROOT / "tests" / "released"
EXAMPLE_ARCHIVE = FOLDER / "ec7f6be-example.tar.xz"


def unpacked(archive, folder, **settings):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return Home(folder, **settings)
