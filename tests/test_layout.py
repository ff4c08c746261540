"""The package stays easy to find one's way in."""

import ast
from collections import Counter

from support.needs import ROOT

PACKAGE = ROOT / "pipelines" / "mentionary"
MODULES = {
    path: ast.parse(path.read_text())
    for path in PACKAGE.rglob("*.py")
    if not {"bundled", "migrations"} & set(path.parts) and not path.name.startswith("__")
}


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_no_two_modules_or_public_classes_share_a_name():
    assert repeated(path.stem for path in MODULES) == []
    classes = (node.name for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert repeated(name for name in classes if not name.startswith("_")) == []


def test_no_folder_has_much_more_than_a_dozen_modules():
    assert {folder.name: size for folder, size in Counter(path.parent for path in MODULES).items() if size > 14} == {}


def test_all_that_another_folder_imports_has_a_docstring():
    bare = {
        (".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts), node.name): path
        for path, tree in MODULES.items()
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not ast.get_docstring(node)
    }
    imported = (
        ((node.module, name.name), path)
        for path, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        for name in node.names
    )
    assert {name for name, user in imported if name in bare and bare[name].parent != user.parent} == set()


def test_no_kernel_imports_a_module_that_imports_it():
    imports = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): {
            f"{node.module}{ending}".removeprefix("cython.cimports.")
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom)
            for ending in ("", *(f".{name.name}" for name in node.names))
        }
        for path, tree in MODULES.items()
    }
    kernels = (name for name in imports if ".kernels." in name)
    assert [
        (name, other) for name in kernels for other in imports[name] - {name} if name in imports.get(other, ())
    ] == []
