"""Invented schools whose newest term is complete, but has what ordinary terms bring."""

from dataclasses import replace

import numpy as np
import pandas as pd
from kits.whole_schools import PRIMARY, SECONDARY, SMALL, Story, invent

LAST_YEAR, TERM_1, TERM_2 = "2025-2026 Term 2", "2026-2027 Term 1", "2026-2027 Term 2"


def ordinary_school(rng):
    """`{term: long table}`, ending with TERM_2: a first term, a next one or a new school year."""
    plan = [SMALL, replace(SECONDARY, classes=(3, 2)), PRIMARY][rng.integers(3)]
    kind = rng.choice(["first", "next", "next", "new year"])
    is_weak = rng.random() < 0.3 and not plan.teaching_groups
    plan = replace(
        plan,
        terms=1 if kind == "first" else 2,
        yearly=kind == "new year",
        remixed=rng.random() < 0.3,
        sizes=(12, 22) if rng.random() < 0.5 else (22, 32),
        turnover=rng.uniform(0, 0.12),
        absence=rng.uniform(0, 0.08),
        subject_wobble=0.2,
        stories=(Story(-rng.uniform(2, 3.5), f"{plan.first_year}A1"),) if is_weak else (),
    )
    *earlier, newest = map(_long, invent(rng, plan).values())
    ended, harder = rng.choice(plan.subjects, 2, replace=False)
    if rng.random() < 0.3 and len(plan.subjects) > 2:
        in_years = newest["year"] <= rng.choice(newest["year"])
        newest = newest[~(in_years & (newest["subject"] == ended))]
    if rng.random() < 0.3:
        drop = rng.uniform(1, 3) * (newest["subject"] == harder)
        newest = newest.assign(score=np.round(newest["score"] - drop, 1).clip(0))
    tables = {LAST_YEAR if kind == "new year" else TERM_1: table for table in earlier}
    return tables | {TERM_2: newest}


def _long(table):
    if "subject" in table:
        return table
    table = pd.melt(table, ["student_id", "class"], var_name="subject", value_name="score")
    return table.assign(year=table["class"].str.extract(r"(\d+)", expand=False).astype(int))
