"""An invented gradebook as a frame, to change in the ways that schools' files differ."""

import csv
import io

import numpy as np
import pandas as pd
from kits.exports import read

OUT_OF_100 = {"worst": 0, "best": 100}
SUBJECTS = ["Maths", "English", "Science"]
_GIVEN = ["Ansa", "Brio", "Cael", "Dova", "Elin", "Fenna", "Garo", "Hela", "Ivo", "Jorun", "Kesi"]
_FAMILY = ["Aldmoor", "Brenwick", "Corvale", "Dunlark", "Eskby", "Fallow", "Glenmark"]


def gradebook(seed=0, classes=("7A", "7B", "7C"), size=12, first_id=52001):
    rng = np.random.default_rng(seed)
    count = len(classes) * size
    numbers = first_id + 7 * np.arange(count)
    marks = 65 + rng.normal(0, 10, (count, 1)) + rng.normal(0, 8, (count, len(SUBJECTS)))
    names = [f"{_GIVEN[number % 11]} {_FAMILY[number // 77 % 7]}" for number in numbers]
    who = pd.DataFrame({"Student ID": numbers, "Name": names, "Class": np.repeat(classes, size)})
    return who.join(pd.DataFrame(marks.clip(20, 100).round().astype(int), columns=SUBJECTS))


def in_long_form(book):
    return book.melt(["Student ID", "Name", "Class"], var_name="Subject", value_name="Score")


def as_rows(table):
    return [list(table.columns), *table.astype(object).where(table.notna(), "").to_numpy().tolist()]


def read_tables(folder, tables, **config):
    """`tables` is one term's frame or rows, or files by name, which may also be dicts of sheets."""

    def content(table):
        if isinstance(table, dict):
            return {
                name: as_rows(own) if hasattr(own, "columns") else own
                for name, own in table.items()
            }
        if isinstance(table, list):
            text = io.StringIO()
            csv.writer(text).writerows(table)
            return text.getvalue()
        return table.to_csv(index=False) if isinstance(table, pd.DataFrame) else table

    files = tables if isinstance(tables, dict) else {"Term 1.csv": tables}
    files = {name: content(table) for name, table in files.items()}
    return read(folder, files, **{"scale": OUT_OF_100} | config)


def marks_of(source):
    """Class, subject and mark, from a reading or a gradebook."""
    if isinstance(source, pd.DataFrame):
        table = in_long_form(source).dropna()[["Class", "Subject", "Score"]]
    else:
        table = source.marks.dropna(subset="score")[["class", "subject", "score"]]
    return sorted((room, subject, round(mark, 2)) for room, subject, mark in table.to_numpy())


def asked(reading):
    return [question.key for question in reading.questions]
