"""Invented schools that are odd in many ways at once are analysed and drawn, or clearly refused."""

import numpy as np
import pandas as pd
import pytest
from kits import schools
from kits.reports import render_files

from classlens.configs import InputError, load_config
from classlens.reports.results import Results
from classlens.tasks.analyse import analyse_exports

SUBJECTS = schools.SUBJECTS[:5]


def odd_year(rng, year, terms):
    """A row for each mark."""
    sizes = rng.choice(
        [1, 3, 9, 11, 14, 30], rng.integers(1, 6), p=[0.05, 0.05, 0.1, 0.2, 0.2, 0.4]
    )
    homes = np.repeat(np.arange(len(sizes)), sizes)
    ability = rng.normal(size=len(homes)) + rng.choice([0, 1.5]) * rng.normal(size=5)[homes]
    takes = rng.random((len(sizes), 5)) < rng.choice([0.4, 0.8, 1])
    in_sets = rng.random(5) < rng.choice([0, 0, 0.3, 1])
    for term in range(terms):
        homes = rng.permutation(homes) if rng.random() < 0.15 else homes
        for at, subject in enumerate(SUBJECTS):
            marks = schools.quarter_marks(ability + rng.normal(size=len(homes)))
            marks = np.full(len(homes), 7.0) if rng.random() < 0.05 else marks
            marks[rng.random(len(homes)) < rng.choice([0, 0.1, 0.6], p=[0.5, 0.4, 0.1])] = np.nan
            sets = [f"Set {number}" for number in rng.integers(1, 4, len(homes))]
            table = {
                "term": f"Term {term + 1}",
                "student_id": [f"S{year}{number:04}" for number in range(len(homes))],
                "year": year,
                "class": sets if in_sets[at] else [f"{year}A{home + 1}" for home in homes],
                "subject": subject,
                "score": marks,
                "Gender": np.where(np.arange(len(homes)) % 3, "F", "M"),
                "Exam": schools.quarter_marks(ability + rng.normal(size=len(homes))),
            }
            if rng.random() < 0.92:
                yield pd.DataFrame(table)[takes[homes, at]]


def odd_school(rng, folder):
    tables = {}
    for school in ["North", "South"][: rng.integers(1, 3)]:
        terms = rng.integers(1, 4)
        parts = [
            part for year in (10, 11)[: rng.integers(1, 3)] for part in odd_year(rng, year, terms)
        ]
        tables[school] = pd.concat(parts).assign(school=school)
    options = [
        "compare_within: [year]" if rng.random() < 0.6 else "compare_within: []",
        "min_class_size: 2",
        "standardise: rank",
        "scale: {worst: 10, best: 0}",
        "student_groups: Gender",
        "sets: math",
        "groups: 3",
        "language: vi",
    ]
    settings = [option for option in options if rng.random() < 0.25]
    settings.append(f"columns: {{score: score, {rng.choice(['exam', 'ignore'])}: Exam}}")
    return load_config(schools.write_school(folder, tables, "\n".join(settings)))


@pytest.mark.parametrize("seed", [*range(10), 59])
def test_an_odd_school_has_a_whole_result_and_a_report(seed, tmp_path):
    config = odd_school(np.random.default_rng(seed), tmp_path)
    try:
        results = analyse_exports(config)
    except InputError as error:
        assert all(fault.fix for fault in error.faults)
        return
    assert Results.model_validate_json(results.model_dump_json()) == results
    assert len({(one.term, one.cohort) for one in results.analyses}) == len(results.analyses)
    for analysis in results.analyses:
        assert "failed" not in {method.status for method in analysis.methods.values()}
        for entry in analysis.classes:
            assert min(one.marks for one in entry.figures.values()) >= config.min_class_size
    assert b" nan" not in dict(render_files(results, config.language))["report.html"]
