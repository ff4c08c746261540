"""Compiles the kernels, which are the modules of every `kernels` folder. `pyproject.toml` has all else.

With `MENTIONARY_CHECKED=1`, they check every index and raise `IndexError`.
"""

import ast
import os
import re
import shutil
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path

from Cython.Build import cythonize
from Cython.Compiler import Errors
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("pipelines")
IS_CHECKED = bool(os.environ.get("MENTIONARY_CHECKED"))
GENERATED = Path("build", "checked" if IS_CHECKED else "fast")
SHARED = "mentionary.kernels._memoryviews"  # Cython's own support code, compiled once for all kernels
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    # Arithmetic and indexing are C's: `/` of two integers truncates, and an index is never negative.
    "cdivision": True,
    "cpow": True,
    "wraparound": False,
    "boundscheck": IS_CHECKED,
    "initializedcheck": IS_CHECKED,
    # A helper that could raise would make its callers take the GIL to find out.
    "legacy_implicit_noexcept": not IS_CHECKED,
    "auto_pickle": False,
    "binding": False,
}
# Keys overflow on purpose. Fused multiplication would round differently from one processor to the next.
FLAGS = ["-O3", "-g0", "-fwrapv", "-ffp-contract=off", "-fno-math-errno"]
LIBRARIES = ["m"]  # left to Python's own, `exp` and `log` would be glibc's slower ones for old programs
NO_COMPILER = """Building Mentionary from source needs a C compiler and Python's headers, and {} is missing.
    Debian, Ubuntu: apt-get install gcc libc6-dev python3-dev
    Fedora:         dnf install gcc python3-devel
    macOS:          xcode-select --install
A wheel of Mentionary installs without them."""


def require_compiler() -> None:
    """Ends the build with advice if it could not compile."""
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC")).split()[0]
    if not shutil.which(compiler):
        raise SystemExit(NO_COMPILER.format(compiler))
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise SystemExit(NO_COMPILER.format("Python.h"))


def path_of(module: str) -> Path:
    """Returns the source file that a module would have."""
    return SOURCE / f"{module.replace('.', '/')}.py"


@cache
def constants_of(module: Path) -> dict[str, int | float]:
    """Returns the numbers that a module's top level has, without running anything but its assignments."""
    names: dict[str, object] = {}
    for statement in ast.parse(module.read_text(encoding="utf-8")).body:
        if isinstance(statement, ast.Assign):
            with suppress(NameError):
                exec(ast.unparse(statement), names)
        elif isinstance(statement, ast.ImportFrom) and (path := path_of(statement.module or "")).exists():
            wanted = {alias.name for alias in statement.names if alias.name.isupper()}
            names |= {name: value for name, value in (constants_of(path) if wanted else {}).items() if name in wanted}
    return {name: value for name, value in names.items() if name.isupper() and type(value) in (int, float)}


def declare_constants(module: Path, is_kernel: bool) -> None:
    """Writes the declarations that make a module's numbers C's, so that each is defined once, in Python."""
    lines = [] if is_kernel else ["cdef extern from *:"]
    for name, value in constants_of(module).items():
        kind, literal = ("double", repr(value)) if isinstance(value, float) else ("long long", f"{value}LL")
        lines.append(f"cdef {kind} {name}" if is_kernel else f'    {kind} {name} "({literal})"')
    path, text = GENERATED / module.relative_to(SOURCE).with_suffix(".pxd"), "\n".join([*lines, ""])
    if not (path.exists() and path.read_text() == text):  # a new date would have its users compiled again
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def extensions() -> list[Extension]:
    """Returns an extension for each kernel. Only those whose source or constants have changed are translated."""
    Errors.LEVEL = 3  # or `legacy_implicit_noexcept` would warn of every helper
    kernels = sorted(SOURCE.glob("**/kernels/[!_]*.py"))
    for kernel in kernels:
        if not kernel.with_suffix(".pxd").exists():
            declare_constants(kernel, is_kernel=True)
    for user in *kernels, *SOURCE.glob("**/kernels/*.pxd"):
        for name in re.findall(r"^from (?:cython\.cimports\.|(?=\S+ cimport))(mentionary\S+)", user.read_text(), re.M):
            if (module := path_of(name)).exists() and module not in kernels:
                declare_constants(module, is_kernel=False)
    sources = {".".join(kernel.relative_to(SOURCE).with_suffix("").parts): [str(kernel)] for kernel in kernels}
    sources[SHARED] = [str(GENERATED / "_memoryviews.c")]
    return cythonize(
        [Extension(name, files, libraries=LIBRARIES, extra_compile_args=FLAGS) for name, files in sources.items()],
        build_dir=str(GENERATED),
        include_path=[str(SOURCE), str(GENERATED)],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
        nthreads=os.cpu_count(),
        quiet=True,
    )


class BuildWhatChanged(build_ext):
    """An editable install compiles in a new folder each time. This one keeps to the folder of `--inplace`."""

    def run(self) -> None:
        if self.editable_mode:
            self.build_lib = self.get_finalized_command("build").build_platlib
        super().run()


if __name__ == "__main__":
    require_compiler()
    folders = {"build_base": str(GENERATED), "parallel": os.cpu_count()}
    setup(ext_modules=extensions(), options={"build": folders}, cmdclass={"build_ext": BuildWhatChanged})
