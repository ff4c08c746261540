"""Our own parsers under atheris, with caps on time and memory; and what it has found."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.fuzzing import SEEDS, TARGETS
from support.needs import ROOT, missing

RUNS = 150_000
_COLUMNS = b"`pp_page` a\n`pp_propname` a\n`pp_value` a\n"
FOUND = [
    ("sql", _COLUMNS + b"`pp_value` a\n(1,2,3,4)"),
    ("sql", _COLUMNS + b"(99999999999999999999,'disambiguation','')"),
]


_BUILD_SCANNER = """
import setuptools, setup
kernels = [each for each in setup.extensions() if "wikipedia" in each.name]
setuptools.setup(ext_modules=kernels, script_args=["--quiet", "build_ext", "--inplace", "--force"])
"""


def fuzz(folder, name, **variables):
    if not find_spec("atheris"):
        missing("needs atheris")
    (seeds := folder / "seeds").mkdir()
    for number, seed in enumerate(SEEDS[TARGETS[name]]):
        (seeds / str(number)).write_text(seed)
    caps = f"-runs={RUNS}", "-max_total_time=45", "-timeout=30", "-rss_limit_mb=1500", "-max_len=2000", "-seed=1"
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), *sys.path])} | variables
    command = sys.executable, "-m", "support.fuzzing", name, seeds, *caps
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, errors="replace")
    assert (done.returncode, "Done " in done.stderr) == (0, True), done.stdout[-3000:] + done.stderr[-3000:]


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
def test_no_input_crashes_or_hangs_a_parser(tmp_path, name):
    fuzz(tmp_path, name)


@pytest.mark.slow
def test_the_scanner_touches_only_its_own_memory(tmp_path):
    """A copy of it is compiled with AddressSanitizer, and takes both the fuzzer's inputs and random markup."""
    sanitiser = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    if not Path(sanitiser).is_absolute():
        missing("needs a compiler with AddressSanitizer")
    shutil.copytree(ROOT / "pipelines", tmp_path / "pipelines", symlinks=True)
    shutil.copy(ROOT / "setup.py", tmp_path)
    (tmp_path / "setup.cfg").write_text("[options]\npackage_dir =\n    = pipelines\n")
    flags = dict.fromkeys(["CFLAGS", "LDFLAGS"], "-fsanitize=address")
    subprocess.run([sys.executable, "-c", _BUILD_SCANNER], cwd=tmp_path, env=os.environ | flags, check=True)
    (compiled,) = tmp_path.glob("pipelines/mentionary/sources/wikipedia/kernels/block_loops.*.so")
    assert b"__asan_report_load" in compiled.read_bytes()

    paths = os.pathsep.join(map(str, [tmp_path / "pipelines", ROOT / "tests"]))
    sanitised = {
        "PYTHONPATH": paths,
        "LD_PRELOAD": sanitiser,
        "PYTHONMALLOC": "malloc",
        "ASAN_OPTIONS": "detect_leaks=0",
    }
    markup = sys.executable, "-m", "pytest", "--noconftest", "-p", "no:cacheprovider", "-k", "random_markup"
    tests = ROOT / "tests" / "sources" / "wikipedia" / "test_compiled_scanner.py"
    subprocess.run([*markup, tests], cwd=tmp_path, env=os.environ | sanitised, check=True)
    fuzz(tmp_path, "wikitext", **sanitised)


@pytest.mark.parametrize(("name", "data"), FOUND)
def test_an_input_that_once_broke_a_parser(tmp_path, name, data):
    TARGETS[name](data, tmp_path)
