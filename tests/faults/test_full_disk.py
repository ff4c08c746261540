"""A home on a small file system, which a mount namespace lets any user make."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.corrections import BAND, GOD, has_learnt
from support.needs import ROOT

_FOLDER = "SMALL_DISK"
_MOUNTING = (
    "unshare",
    "--map-root-user",
    "--mount",
    "sh",
    "-ec",
    f'mount -t tmpfs -o size=40m none "${_FOLDER}"; "$@"',
    "-",
)


def leave_free(folder, size):
    (ballast := folder / "ballast").unlink(missing_ok=True)
    space = os.statvfs(folder)
    ballast.write_bytes(bytes(max(0, space.f_bavail * space.f_frsize - size)))


@pytest.mark.slow
def test_a_full_disk_is_named_and_loses_nothing(request, tmp_path):
    if _FOLDER not in os.environ:
        variables = os.environ | {_FOLDER: str(tmp_path)}
        if subprocess.run([*_MOUNTING, "true"], env=variables).returncode:
            pytest.skip("needs user namespaces")
        again = sys.executable, "-m", "pytest", "-m", "slow", f"--basetemp={tmp_path}-inner", request.node.nodeid
        assert subprocess.run([*_MOUNTING, *again], cwd=ROOT, env=variables).returncode == 0
        return

    taught, builds = map(request.getfixturevalue, ("taught", "builds"))
    undisturbed, home = taught.copy(tmp_path), taught.copy(folder := Path(os.environ[_FOLDER]))
    for arguments, step in (("retrain", "--examples", undisturbed.example_file(*GOD)), 4096), (builds[1], 60_000):
        undisturbed.ok(*arguments)
        for free in range(0, 1000 * step, step):
            leave_free(folder, free)
            if not (outcome := home.run(*arguments)).code:
                break
            assert "disk is full" in outcome.err
            home.ok("verify")
            assert has_learnt(home, BAND)
        assert (free > 0, outcome.code) == (True, 0)
    home.ok("verify")
    assert (home.stored(), has_learnt(home, GOD)) == (undisturbed.stored(), True)
