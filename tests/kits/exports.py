"""Writes small invented exports and reads them back."""

import csv
import io
import random

import pytest
import xlsxwriter
from kits.places import DATA

from classlens.configs.faults import InputError
from classlens.configs.reading import ReadingSettings
from classlens.tasks.exports import marks_csv, read_exports

CASES = DATA / "exports"
OUT_OF_TEN = {"worst": 0, "best": 10}


def write(folder, files):
    """Text or bytes are written as they are; a dict of sheets' rows becomes a workbook."""
    for name, content in files.items():
        path = folder / "exports" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with xlsxwriter.Workbook(path) as book:
                for title, rows in content.items():
                    sheet = book.add_worksheet(title)
                    for index, row in enumerate(rows):
                        sheet.write_row(index, 0, row)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def read(folder, files=None, attributes=(), **config):
    write(folder, files or {})
    settings = {"folder": folder, "exports": "exports", "scale": OUT_OF_TEN} | config
    return read_exports(ReadingSettings(**settings), attributes=attributes)


def refusal(folder, files=None, **config):
    """What the operator's terminal shows."""
    with pytest.raises(InputError) as caught:
        read(folder, files, **config)
    return "\n".join(fault.describe(with_value=True) for fault in caught.value.faults)


def rows(reading, *columns):
    """The printed marks, in the given columns, sorted."""
    table = csv.DictReader(io.StringIO(marks_csv(reading)))
    return sorted(tuple(row[name] for name in columns) for row in table)


def term_names(reading):
    return [term.name for term in reading.terms]


def all_notes(reading):
    lines = [*reading.notes, *(line for file in reading.files for line in file.notes + file.layout)]
    return "\n".join(map(str, lines))


def class_list(seed, classes=("7A", "7B"), first_id=1001, size=12):
    """A wide CSV whose marks depend on the seed."""
    draw = random.Random(seed)
    seats = [name for name in classes for _ in range(size)]
    lines = [
        f"{first_id + index},{name},{draw.randint(0, 10)},{draw.randint(0, 10)}\n"
        for index, name in enumerate(seats)
    ]
    return "id,class,Math,English\n" + "".join(lines)
