"""The docs on the methods say what the code does."""

import re
import runpy

from kits.places import ROOT

from classlens import algorithms
from classlens.algorithms.registry import METHODS
from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports

DOCS = ROOT / "docs"


def test_the_table_of_methods_is_the_registrys():
    generated = runpy.run_path(DOCS / "methods_table.py")["updated_page"]()
    page = (DOCS / "methods.md").read_text(encoding="utf-8")
    assert page == generated, "Run: python docs/methods_table.py"
    for method in METHODS.values():
        for key, option in method.all_options.items():
            assert all(f"`{word}`" in page for word in (key, *option.choices))


def test_the_library_page_names_every_export_and_its_examples_run():
    page = (DOCS / "library.md").read_text(encoding="utf-8")
    for name in algorithms.__all__:
        assert re.search(rf"`{name}\b", page)
        assert callable(getattr(algorithms, name))
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})


def tan_quoi_groups(**settings):
    config = load_config(ROOT / "configs/examples/tan_quoi/config.yaml")
    (analysis,) = analyse_exports(config.model_copy(update=settings)).analyses
    found = {}
    for name, method in analysis.methods.items():
        groups = {}
        for result, label in zip(analysis.classes, method.labels, strict=True):
            groups.setdefault(label, []).append(result.name.removeprefix("10A"))
        found[name] = " / ".join(" ".join(group) for group in groups.values())
    return found


def test_the_tan_quoi_page_gives_each_methods_real_groups():
    page = (DOCS / "tan_quoi.md").read_text(encoding="utf-8")
    own, as_thesis = tan_quoi_groups(), tan_quoi_groups(standardise="scale", groups=3)
    rows = re.findall(r"^\| (`.*`) \| ([\d /]+) \| ([\d /]+) \|$", page, re.MULTILINE)
    assert rows
    for names, *groups in rows:
        for name in re.findall(r"\w+", names):
            assert [own[name], as_thesis[name]] == groups
