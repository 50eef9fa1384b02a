"""The figures of a proposal, with nothing left of any one student."""

from collections.abc import Iterator, Sequence

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.balance import between_class_variance
from classlens.configs import Config
from classlens.reports.rebalance.proposal import (
    AttributeShares,
    ClassChange,
    MixedClasses,
    Option,
    Proposal,
    UnmixedClass,
)
from classlens.reports.results import Figures, Subject
from classlens.tasks.analysis.figures import Tally, tally
from classlens.tasks.analysis.subjects import MarkedSubject, marked_subject
from classlens.tasks.exports import Reading
from classlens.tasks.rebalance.propose import Placed, placements_within

#: The shares of students moved at which the curve is measured.
_CURVE = (0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
_SIGNIFICANCE = 0.05


def summarise(
    placed: Sequence[Placed], reading: Reading, config: Config, max_moves: int | None
) -> Proposal:
    mixed = [each for each in placed if len(each.names) > 1]
    present = {each.pool.school for each in placed}
    schools = {*reading.marks["school"].unique(), *(file.school or "" for file in reading.held)}
    return Proposal(
        term=reading.terms[-1].name,
        mixed=tuple(_mixed(each, reading, config) for each in mixed),
        unmixed=tuple(
            UnmixedClass(pool.school, pool.classes[0], len(pool.homes), pool.is_left_out)
            for pool in (each.pool for each in placed if len(each.names) == 1)
        ),
        absent_schools=tuple(sorted(filter(None, schools - present))),
        faulty_files=len(reading.held),
        max_moves=max_moves,
        options=_options(mixed, max_moves),
        min_class_size=config.min_class_size,
        invented=config.invented,
    )


def _options(mixed: Sequence[Placed], max_moves: int | None) -> tuple[Option, ...]:
    """Each is measured on the very placements that its number of moves would give."""
    plans, pools = [each.plan for each in mixed], [each.pool for each in mixed]

    def imbalance(placements: Sequence[Ints]) -> float:
        pairs = zip(pools, placements, strict=True)
        return sum(len(new) * between_class_variance(pool.marks, new) for pool, new in pairs)

    today = imbalance([pool.homes for pool in pools])
    if today < 1e-9:
        return ()
    fewest, most = (sum(int(plan.moves[end]) for plan in plans) for end in (0, -1))
    students = sum(len(pool.homes) for pool in pools)
    caps = {fewest, most, max_moves or 0, *(int(share * students) for share in _CURVE)}
    options = {}
    for cap in sorted(cap for cap in caps if fewest <= cap <= most):
        placements = placements_within(plans, cap)
        pairs = zip(pools, placements, strict=True)
        moves = sum(int((pool.homes != new).sum()) for pool, new in pairs)
        options[moves] = Option(moves, imbalance(placements) / today)
    return tuple(options.values())


def _mixed(placed: Placed, reading: Reading, config: Config) -> MixedClasses:
    pool, homes, placement = placed.pool, placed.pool.homes, placed.placement
    fewest = config.min_class_size
    is_shown = (~np.isnan(pool.marks)).sum(axis=0) >= max(fewest, len(placed.names) + 1)
    marked = [
        marked_subject(name, reading.scales[reading.terms[-1].name, name], config)
        for name, shown in zip(pool.subjects, is_shown, strict=True)
        if shown
    ]
    marks = pool.marks[:, is_shown]
    before, after = (_figures(marks, classes, marked, fewest) for classes in (homes, placement))
    moved = homes != placement
    return MixedClasses(
        school=pool.school,
        year=pool.year,
        subjects=_subjects(_tally(marks, homes, marked)) if marked else (),
        classes=tuple(
            ClassChange(
                name=name,
                students=int((homes == place).sum()),
                joining=int((placement[moved] == place).sum()),
                leaving=int((homes[moved] == place).sum()),
                before=before.get(place, {}),
                after=after.get(place, {}),
            )
            for place, name in enumerate(placed.names)
        ),
        attributes=tuple(_attribute_shares(placed, config)),
    )


def _tally(marks: Floats, classes: Ints, subjects: Sequence[MarkedSubject]) -> Tally:
    """Over the classes that have students."""
    sizes = np.bincount(classes)
    return tally(marks[np.argsort(classes, kind="stable")], sizes[sizes > 0], subjects)


def _figures(
    marks: Floats, classes: Ints, subjects: Sequence[MarkedSubject], fewest: int
) -> dict[int, dict[str, Figures]]:
    """By class and subject, where there are at least `fewest` marks."""
    if not subjects:
        return {}
    sums = _tally(marks, classes, subjects)
    return {
        place: {name: each for name, each in sums.figures([row]).items() if each.marks >= fewest}
        for row, place in enumerate(np.unique(classes).tolist())
    }


def _subjects(today: Tally) -> tuple[Subject, ...]:
    whole = today.figures(np.arange(len(today.counts)))
    return tuple(
        Subject(
            name=subject.name,
            core=True,
            scale=subject.scale,
            axis=subject.axis,
            band_edges=subject.band_edges,
            figures=whole[subject.name],
            differs=bool(p_value < _SIGNIFICANCE / len(whole)),
        )
        for subject, p_value in zip(today.subjects, today.p_equal_means(), strict=True)
    )


def _attribute_shares(placed: Placed, config: Config) -> Iterator[AttributeShares]:
    """Rare values and small classes are passed over, since they could point at one student."""

    def extremes(has_value: Floats, classes: Ints) -> tuple[float, float] | None:
        sizes = np.bincount(classes)
        is_shown = sizes >= config.min_class_size
        shares = np.bincount(classes, has_value)[is_shown] / sizes[is_shown]
        return (float(shares.min()), float(shares.max())) if len(shares) else None

    for name in config.rebalance.balance_on:
        column = placed.pool.roll[name]
        for value, students in sorted(column.value_counts().items()):
            has_value = np.asarray(column.isin([value]), np.float64)
            before = extremes(has_value, placed.pool.homes)
            after = extremes(has_value, placed.placement)
            if students >= config.min_class_size and before and after:
                yield AttributeShares(name, str(value), before, after)
