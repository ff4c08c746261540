"""Importing this imports all that a build does, so that a process forked afterwards starts work at once."""

import os
import tempfile
from pathlib import Path
from unittest import mock

from mentionary.build.executor.cluster import Cluster
from support.home import Home
from support.needs import EXAMPLE

with (
    tempfile.TemporaryDirectory() as folder,
    mock.patch.dict(os.environ, {name: "" for name in os.environ if name.startswith("MENTIONARY_")}),
    mock.patch.object(Cluster, "map", lambda _, function, jobs: (function(*job) for job in jobs)),
):
    Home(Path(folder)).ok("build", EXAMPLE / "wiki.xml")
