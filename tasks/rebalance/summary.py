"""The figures of a proposal, with nothing left of any one student."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.moments import class_moments
from classlens.algorithms.progress.comparison import general_level
from classlens.algorithms.questions.averages import student_means
from classlens.algorithms.questions.sets import look_formed_by_ability
from classlens.configs import Config
from classlens.reports.privacy import mark_digits
from classlens.reports.rebalance.proposal import (
    AttributeShares,
    Choice,
    Choices,
    ClassMarks,
    ClassSize,
    MixedClasses,
    Proposal,
    SetMoves,
    SubjectChange,
    UnmixedClass,
)
from classlens.reports.results import Subject
from classlens.tasks.analysis.figures import Tally, tally
from classlens.tasks.analysis.questions.gaps import number_values
from classlens.tasks.exports import Reading
from classlens.tasks.rebalance.pools import Pool
from classlens.tasks.rebalance.propose import Placed, placements_within

#: The shares of students moved at which the choices are measured.
_CURVE = (0.02, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
#: "Nearly all the good" is this share of the most that any moves take off the widest gap.
_NEARLY_ALL = 0.9
_SIGNIFICANCE = 0.05


def summarise(
    placed: Sequence[Placed], reading: Reading, config: Config, max_moves: int | None
) -> Proposal:
    moving = [one for one in placed if len(one.names) > 1]
    mixed = {at: _mixed(one, config) for at, one in enumerate(moving) if one.pool.kind == "mixed"}
    present = {one.pool.school for one in placed}
    schools = {*reading.marks["school"].unique(), *(file.school or "" for file in reading.held)}
    return Proposal(
        term=reading.terms[-1].name,
        mixed=tuple(mixed.values()),
        sets=tuple(_set_moves(one) for one in moving if one.pool.kind == "sets"),
        unmixed=tuple(_unmixed(one.pool) for one in placed if len(one.names) == 1),
        choices=_choices(moving, mixed, max_moves, config.min_class_size),
        absent_schools=tuple(sorted(filter(None, schools - present))),
        faulty_files=len(reading.held),
        min_class_size=config.min_class_size,
        invented=config.invented,
    )


def _unmixed(pool: Pool) -> UnmixedClass:
    place = pool.school, pool.year, pool.course
    return UnmixedClass(*place, pool.classes[0], len(pool.homes), pool.kind != "mixed")


def _sizes(placed: Placed) -> tuple[ClassSize, ...]:
    homes, moved = placed.pool.homes, placed.pool.homes != placed.placement
    counts = (
        np.bincount(classes, minlength=len(placed.names)).tolist()
        for classes in (homes, homes[moved], placed.placement[moved])
    )
    return tuple(map(ClassSize, placed.names, *counts))


def _set_moves(placed: Placed) -> SetMoves:
    """No averages: when one student moves, the change in them would be that student's marks."""
    pool, sizes = placed.pool, _sizes(placed)
    assert pool.levels is not None
    if np.isnan(pool.levels[:, 0]).all():
        return SetMoves(pool.school, pool.year, pool.course, sizes, "one_term")
    differ = look_formed_by_ability(student_means(pool.levels), pool.homes)
    return SetMoves(pool.school, pool.year, pool.course, sizes, None if differ else "sets_alike")


def _mixed(placed: Placed, config: Config) -> MixedClasses:
    pool, subjects = placed.pool, tuple(_subject_changes(placed, config.min_class_size))
    return MixedClasses(
        school=pool.school,
        year=pool.year,
        course=pool.course,
        classes=_sizes(placed),
        subjects=subjects,
        widest=max(subjects, key=_share_of_scale, default=None),
        attributes=tuple(_attribute_shares(placed, config)),
        look_formed_by_ability=bool(pool.cohort.subjects)
        and look_formed_by_ability(general_level(pool.cohort.shares), pool.homes),
    )


def _subject_changes(placed: Placed, fewest: int) -> Iterator[SubjectChange]:
    """For the subjects in which some class has `fewest` marks, both before and after."""
    cohort = placed.pool.cohort
    if not cohort.subjects:
        return
    sums: list[Tally] = []
    shown: list[dict[str, dict[str, ClassMarks]]] = []
    for classes in (cohort.classes, placed.placement):
        places, sizes = np.unique(classes, return_counts=True)
        sums.append(
            tally(cohort.scores[np.argsort(classes, kind="stable")], sizes, cohort.subjects)
        )
        shown.append(_class_marks(sums[-1], [placed.names[at] for at in places], fewest))
    before, after = shown
    whole = sums[0].figures(np.arange(len(cohort.members)))
    for subject, p_value in zip(cohort.subjects, sums[0].moments.p_equal_means(), strict=True):
        if before[subject.name] and after[subject.name]:
            today = Subject(
                name=subject.name,
                core=True,
                scale=subject.scale,
                axis=subject.axis,
                band_edges=subject.band_edges,
                figures=whole[subject.name],
                differs=bool(p_value < _SIGNIFICANCE / len(whole)),
            )
            yield SubjectChange(today, before[subject.name], after[subject.name])


def _class_marks(
    sums: Tally, names: Sequence[str], fewest: int
) -> dict[str, dict[str, ClassMarks]]:
    """By subject and class, rounded."""
    digits = {subject.name: mark_digits(subject.scale) for subject in sums.subjects}
    found: dict[str, dict[str, ClassMarks]] = {subject: {} for subject in digits}
    for row, name in enumerate(names):
        for subject, figures in sums.class_figures[row].items():
            if figures.marks >= fewest:
                mean, sd = (round(mark, digits[subject]) for mark in (figures.mean, figures.sd))
                found[subject][name] = ClassMarks(mean, sd, figures.curve)
    return found


def _gap(means: Iterable[float]) -> float:
    ordered = sorted(means) or [0]
    return round(ordered[-1] - ordered[0], 6)


def _gap_today(change: SubjectChange) -> float:
    return _gap(marks.mean for marks in change.before.values())


def _share_of_scale(change: SubjectChange) -> float:
    return _gap_today(change) / _length(change.subject)


def _length(subject: Subject) -> float:
    return subject.scale.high - subject.scale.low


def _choices(
    moving: Sequence[Placed], mixed: dict[int, MixedClasses], max_moves: int | None, fewest: int
) -> Choices | None:
    """Each is measured on the very placements that its number of moves would give.

    `mixed` is by place in `moving`.
    """
    changes = [one.widest for one in mixed.values() if one.widest]
    if not changes:
        return None
    widest = max(changes, key=_share_of_scale)
    today, length = _gap_today(widest), _length(widest.subject)
    subjects = {
        at: [c.subject for c in one.subjects if _length(c.subject) == length]
        for at, one in mixed.items()
    }

    def choice(cap: int | None) -> Choice:
        placements = placements_within([one.plan for one in moving], cap)
        pairs = zip(moving, placements, strict=True)
        moves = [int((one.pool.homes != placement).sum()) for one, placement in pairs]
        left = (_widest_gap(moving[at], placements[at], subjects[at], fewest) for at in subjects)
        return Choice(sum(moves), max(left), sum(moves) - sum(moves[at] for at in mixed))

    least, most = (sum(int(one.plan.moves[end]) for one in moving) for end in (0, -1))
    students = sum(len(one.pool.homes) for one in moving)
    caps = {least, most, *(int(share * students) for share in _CURVE)}
    chosen = choice(max_moves)
    rows = {chosen, *(choice(cap) for cap in caps if least <= cap <= most)}

    best, enough = min(row.gap for row in rows), None
    if best < today:
        target = best + (1 - _NEARLY_ALL) * (today - best) + 1e-9
        known = min(row for row in rows if row.gap <= target)
        cap = bisect_left(range(known.moves), True, least, key=lambda n: choice(n).gap <= target)
        enough = choice(cap)
        rows.add(enough)
    measured = {subject.name: subject for own in subjects.values() for subject in own}
    return Choices(tuple(sorted(rows)), chosen, enough, today, tuple(measured.values()))


def _widest_gap(placed: Placed, placement: Ints, subjects: Sequence[Subject], fewest: int) -> float:
    """Between averages as they are shown, so that it agrees with the tables."""
    cohort = placed.pool.cohort
    columns = {subject.name: at for at, subject in enumerate(cohort.subjects)}
    moments = class_moments(cohort.scores[:, [columns[one.name] for one in subjects]], placement)
    gaps = [0.0]
    for subject, means, counts in zip(subjects, moments.means.T, moments.counts.T, strict=True):
        shown = means[counts >= max(fewest, 2)].round(4).tolist()
        gaps.append(_gap(round(mean, mark_digits(subject.scale)) for mean in shown))
    return max(gaps)


def _attribute_shares(placed: Placed, config: Config) -> Iterator[AttributeShares]:
    """Rare values and small classes are passed over, since they could point at one student."""

    def extremes(has_value: Floats, classes: Ints) -> tuple[float, float] | None:
        sizes = np.bincount(classes)
        is_shown = sizes >= config.min_class_size
        shares = np.bincount(classes, has_value)[is_shown] / sizes[is_shown]
        return (float(shares.min()), float(shares.max())) if len(shares) else None

    for name in config.rebalance.balance_on:
        numbers, labels = number_values(placed.pool.cohort.students[name])
        for number, label in enumerate(labels):
            has_value = np.asarray(numbers == number, np.float64)
            before = extremes(has_value, placed.pool.homes)
            after = extremes(has_value, placed.placement)
            if has_value.sum() >= config.min_class_size and before and after:
                yield AttributeShares(name, label, before, after)
