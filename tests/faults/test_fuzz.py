"""Our own parsers under atheris, with caps on time and memory; and what it has found."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from support.fuzzing import SEEDS, TARGETS
from support.needs import ROOT, missing

RUNS = 150_000
_COLUMNS = b"`pp_page` a\n`pp_propname` a\n`pp_value` a\n"
FOUND = [
    ("sql", _COLUMNS + b"`pp_value` a\n(1,2,3,4)"),
    ("sql", _COLUMNS + b"(99999999999999999999,'disambiguation','')"),
]


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
def test_no_input_crashes_or_hangs_a_parser(tmp_path, name):
    if not find_spec("atheris"):
        missing("needs atheris")
    (seeds := tmp_path / "seeds").mkdir()
    for number, seed in enumerate(SEEDS[TARGETS[name]]):
        (seeds / str(number)).write_text(seed)
    caps = f"-runs={RUNS}", "-max_total_time=45", "-timeout=30", "-rss_limit_mb=1500", "-max_len=2000", "-seed=1"
    # Interpreted, the tokeniser's loops show their branches to the fuzzer, and check their indices.
    variables = {"PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), *sys.path]), "NUMBA_DISABLE_JIT": "1"}
    command = sys.executable, "-m", "support.fuzzing", name, seeds, *caps
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True, errors="replace")
    assert (done.returncode, "Done " in done.stderr) == (0, True), done.stdout[-3000:] + done.stderr[-1500:]


@pytest.mark.parametrize(("name", "data"), FOUND)
def test_an_input_that_once_broke_a_parser(tmp_path, name, data):
    TARGETS[name](data, tmp_path)
