"""The folders import each other one way only."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "flows": ("tasks", "reports", "algorithms", "configs"),
    "tasks": ("reports", "algorithms", "configs"),
    "reports": ("configs", "algorithms.registry", "algorithms.phrases"),
    "algorithms": (),
    "configs": ("algorithms.registry",),
}


def package(path):
    return ".".join(["classlens", *path.parent.relative_to(ROOT).parts])


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package(path))
                yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_go_one_way(folder):
    allowed = tuple(f"classlens.{name}" for name in (folder, *MAY_IMPORT[folder]))
    ours = {name for name in imports(folder) if name.startswith("classlens.")}
    assert not {name for name in ours if not name.startswith(allowed)}


def test_algorithms_know_nothing_of_the_pipeline():
    libraries = {name.partition(".")[0] for name in imports("algorithms")}
    assert not libraries & {"pandas", "prefect", "pydantic", "pathlib"}
