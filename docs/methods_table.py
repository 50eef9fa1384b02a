"""Writes the registry's table into methods.md: python docs/methods_table.py"""

from pathlib import Path

from classlens.algorithms.registry import METHODS, VIEWS, most_classes

PAGE = Path(__file__).with_name("methods.md")
START, END = "<!-- Written by methods_table.py -->\n", "<!-- End of the table -->\n"


def methods_table() -> str:
    lines = [
        "| Id | Method | What it does | Sees | Options | Most classes |",
        "|---|---|---|---|---|--:|",
    ]
    for name, method in METHODS.items():
        options = ", ".join(f"`{key}`" for key in method.options)
        cells = [f"`{name}`", method.title, method.summary, VIEWS[method.sees], options]
        lines.append(f"| {' | '.join(cells)} | {most_classes(name, {}):,} |")
    return "\n".join(lines) + "\n"


def updated_page() -> str:
    page = PAGE.read_text(encoding="utf-8")
    return page.partition(START)[0] + START + methods_table() + END + page.partition(END)[2]


if __name__ == "__main__":
    PAGE.write_text(updated_page(), encoding="utf-8")
