"""Whatever is added to a good export, the marks never change in silence, and nothing crashes."""

import contextlib
import random
import string

import pytest
from kits.gradebooks import (
    as_rows,
    gradebook,
    in_long_form,
    marks_of,
    read_tables,
)

from classlens.configs import InputError
from classlens.configs.reading import ReadingSettings
from classlens.configs.scale import PERCENT
from classlens.tasks.exports.detect.titles import read_titles
from classlens.tasks.exports.formats.web_page import read_web_page
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.layout import Clues
from classlens.tasks.exports.problems import Refusal
from classlens.tasks.exports.scores import read_score

LABELS = ["Distance", "Shoe size", "Bus line", "Club", "Group", "Level", "Notes", "Total", "Points"]
LABELS += [
    "Status",
    "Year",
    "Max",
    "Set",
    "Result",
    "Budget",
    "Weight",
    "Type",
    "Number",
    "Section",
]


def label(draw):
    return draw.choice([draw.choice(LABELS), "".join(draw.choices(string.ascii_lowercase, k=7))])


def values(draw, count):
    most = draw.choice([1, 3, 6, 10, 50, 100, 5000])
    kind = draw.choice(
        [
            lambda: draw.randint(0, most),
            lambda: round(draw.uniform(0, most), 1),
            lambda: draw.choice(["red", "green", "blue"]),
            lambda: draw.choice("ABC"),
            lambda: draw.choice(["", "", "", "x"]),
            lambda: f"2025-01-{draw.randint(10, 28)}",
            lambda: most,
        ]
    )
    return [kind() for _ in range(count)]


def other_table(draw, book):
    who = book[draw.choice([["Student ID", "Name", "Class"], ["Name"], ["Class"], []])]
    return who.assign(**{label(draw): values(draw, len(book)) for _ in range(draw.randint(1, 3))})


def with_addition(draw, book, kind):
    table = in_long_form(book) if draw.random() < 0.3 else book.copy()
    if kind == "column":
        table.insert(draw.randint(0, table.shape[1]), label(draw), values(draw, len(table)))
    if kind == "row":
        rows = as_rows(table)
        who = {"Student ID": "", "Name": label(draw), "Class": draw.choice(["", "7A", "7C"])}
        row = [who.get(name, draw.randint(0, 100)) for name in table.columns]
        rows.insert(draw.choice([0, 1, 13, len(rows), draw.randrange(len(rows))]), row)
        return {"Term 1.csv": rows}
    if kind == "sheet":
        sheets = [("Sheet1", table), (label(draw), other_table(draw, book))]
        return {"Term 1.xlsx": dict(draw.sample(sheets, 2))}
    if kind == "file":
        return {"Term 1/marks.csv": table, f"Term 1/{label(draw)}.csv": other_table(draw, book)}
    return {"Term 1.csv": table}


def check_addition(folder, seed):
    draw, book = random.Random(seed), gradebook(seed)
    files = with_addition(draw, book, ["column", "row", "sheet", "file"][seed % 4])
    with contextlib.suppress(InputError):
        reading = read_tables(folder, files)
        assert reading.questions or marks_of(reading) == marks_of(book)


@pytest.mark.parametrize("seed", range(48))
def test_the_marks_never_change_without_a_question(tmp_path, seed):
    check_addition(tmp_path, seed)


PIECES = ["HK", "Term ", "II", "2024", "-25", "/", "Fall", "Lớp ", "Class:", "Môn", "%", ".", ","]
PIECES += [
    "1",
    "0",
    "99",
    "-",
    "+",
    " ",
    "e9",
    "B+",
    "(",
    ")",
    "²",
    "٣",
    "İ",
    "ß",
    "\0",
    "ǆ",
    "May",
]
TAGS = ["<table>", "</table>", "<tr>", "<td>", "<td rowspan=3 colspan=2>", "<td colspan=²>", "<p>"]
TAGS += ["</td>", "</tr>", "<br>", "<script>", "<!--", "&#x0;", "<![", "<th rowspan>", "text"]


def fuzz_parsers(seed, rounds):
    draw, job = random.Random(seed), ReadingJob(ReadingSettings(exports="exports"))
    for _ in range(rounds):
        text = "".join(draw.choices(PIECES, k=draw.randint(0, 7)))
        assert job.terms.position(job.terms.parse(text))[0] >= 0
        score = read_score(text, PERCENT, job)
        assert not score.is_sound or 0 <= score.value <= 100
        assert len(read_titles([[text, text[::-1]]], Clues(), job).class_name) <= 2 * len(text) + 2
        # The caller words an AssertionError of Python's own HTML parser as a damaged file.
        with contextlib.suppress(Refusal, AssertionError):
            read_web_page("".join(draw.choices(TAGS, k=draw.randint(0, 12))))


def test_our_parsers_survive_any_text():
    fuzz_parsers(0, 1500)
