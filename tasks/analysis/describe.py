"""Judges one cohort, and describes its classes and groups in real marks."""

from string import ascii_uppercase

import numpy as np
from scipy.spatial.distance import squareform

from classlens.algorithms import subject_widths
from classlens.algorithms.arrays import Floats, Ints
from classlens.algorithms.verdict.halves import find_split
from classlens.algorithms.verdict.headline import RESAMPLES, SHUFFLES, Headline, judge_classes
from classlens.algorithms.verdict.likeness import chance_widths, map_positions
from classlens.reports.results import Analysis, ClassResult, Group, Halves, Likeness, Subject, Tests
from classlens.reports.saved.methods import Merge
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.figures import Tally, mark_step, tally
from classlens.tasks.analysis.settings import AnalysisSettings
from classlens.tasks.analysis.standardise import standardised

#: Below this confidence a class is borderline.
SURE = 0.8
# A group stands out by at least this many student standard deviations and standard errors.
_NOTABLE, _CLEAR = 0.2, 2.5
_NOTABLE_SPREAD = 1.15
#: A level that holds more than this share of the students is the middle, by definition.
_MOST_STUDENTS = 0.75
_SUBJECT_ALARMS = 0.025


def describe_cohort(cohort: Cohort, settings: AnalysisSettings) -> Analysis:
    """The cohort on its own; `follow_terms` later adds what changed and carries letters over."""
    place = cohort.place
    analysis = Analysis(
        term=place.term,
        school=place.school,
        year=place.year,
        course=place.course,
        cohort=place.name,
        subjects=tuple(subject.name for subject in cohort.subjects[: cohort.core]),
        verdict="too_few",
        classes=(),
        left_out=cohort.left_out,
    )
    if not cohort.members:
        return analysis

    rng = np.random.default_rng(settings.seed)
    rows, sizes = cohort.core_rows
    marks = standardised(cohort.shares[rows, : cohort.core], settings.standardise)
    headline = judge_classes(marks, sizes, rng, settings.groups)
    sums = tally(cohort.scores, cohort.sizes, cohort.subjects)
    halves = _Halves(cohort, settings.min_class_size)
    widths = subject_widths(marks, sizes)
    positions = map_positions(widths)
    groups = _groups(cohort, headline, sums, halves)
    found = {
        "classes": _classes(cohort, headline, sums, halves, groups, positions),
        "groups": groups,
        "by_subject": _subjects(cohort, headline, sums),
    }
    if len(sizes) < 2:
        return analysis.model_copy(update=found)
    judged = {
        "verdict": headline.verdict,
        "tests": Tests(
            p_differ=round(headline.p_differ, 4),
            p_groups=headline.p_groups,
            differ_in=headline.differ_in,
            shuffles=SHUFFLES,
            resamples=RESAMPLES,
        ),
        "likeness": Likeness(
            widths=_condensed(widths),
            chance=_condensed(chance_widths(marks, sizes, rng)),
            order=_side_by_side(headline.labels, positions[:, 0]),
        ),
        "tree": tuple(
            Merge(left=int(left), right=int(right), height=round(height, 4))
            for left, right, height in headline.tree.tolist()
        ),
    }
    return analysis.model_copy(update=found | judged)


def letter(group: int) -> str:
    """A to Z, then AA, AB and so on."""
    before, last = divmod(group, 26)
    return (letter(before - 1) if before else "") + ascii_uppercase[last]


class _Halves:
    """Looks for a strong and a weak half in any set of a cohort's classes."""

    def __init__(self, cohort: Cohort, fewest: int) -> None:
        self.cohort, self.fewest = cohort, fewest
        self.rows, _ = cohort.core_rows
        scores = standardised(cohort.shares[self.rows, : cohort.core], "zscore")
        self.levels = np.nanmean(scores, axis=1)
        self.step = mark_step(self.levels)

    def among(self, classes: Ints | list[int]) -> Halves | None:
        chosen = np.isin(self.cohort.classes[self.rows], classes)
        split = find_split(self.levels[chosen], self.fewest, self.step)
        if split is None:
            return None
        scores, is_weak = self.cohort.scores[self.rows[chosen]], self.levels[chosen] <= split
        weak, strong = scores[is_weak], scores[~is_weak]
        fewest = np.minimum(*(np.isfinite(half).sum(axis=0) for half in (weak, strong)))
        shown = [at for at in range(self.cohort.core) if fewest[at] >= self.fewest]
        if not shown:
            return None
        weak_means, strong_means = (
            {
                self.cohort.subjects[at].name: round(float(np.nanmean(half[:, at])), 2)
                for at in shown
            }
            for half in (weak, strong)
        )
        return Halves(
            weak_students=len(weak),
            strong_students=len(strong),
            weak_means=weak_means,
            strong_means=strong_means,
        )


def _classes(
    cohort: Cohort,
    headline: Headline,
    sums: Tally,
    halves: _Halves,
    groups: tuple[Group, ...],
    positions: Floats,
) -> tuple[ClassResult, ...]:
    # Skewed marks split the odd class by chance. Unless the classes differ in spread or shape,
    # a class can be called split only if its whole group is.
    differ_in_form = bool({"spread", "shape"} & set(headline.differ_in))
    classes = []
    for at, member in enumerate(cohort.members):
        group, nearness = int(headline.labels[at]), headline.nearness[at]
        rivals = np.where(np.arange(len(nearness)) == group, -1, nearness)
        classes.append(
            ClassResult(
                school=member.key.school,
                name=member.key.name,
                enrolled=member.enrolled,
                students=member.students,
                means={
                    subject.name: round(float(sums.means[at, column]), 6)
                    for column, subject in enumerate(cohort.subjects)
                    if sums.counts[at, column]
                },
                group=letter(group),
                confidence=round(float(nearness[group]), 3),
                runner_up=letter(int(rivals.argmax())) if nearness[group] < SURE else None,
                selective=member.selective,
                figures=sums.figures([at]),
                halves=halves.among([at]) if differ_in_form or groups[group].halves else None,
                position=positions[at].round(3).tolist(),
            )
        )
    return tuple(classes)


def _groups(cohort: Cohort, headline: Headline, sums: Tally, halves: _Halves) -> tuple[Group, ...]:
    core, differ_in = slice(cohort.core), headline.differ_in
    scores = standardised(cohort.shares[:, core], "zscore")
    names = np.array([subject.name for subject in cohort.subjects[core]])
    # The median, so that one split class does not make all the others look close together.
    usual_variance = np.median(sums.squares[:, core] / sums.counts[:, core], axis=0)
    labels = headline.labels[cohort.classes]
    all_leads = [np.nanmean(scores[labels == label], axis=0) for label in range(labels.max() + 1)]
    levels = _levels(np.mean(all_leads, axis=1) * ("level" in differ_in), np.bincount(labels))
    groups = []
    for label, leads in enumerate(all_leads):
        classes = np.flatnonzero(headline.labels == label)
        counts = sums.counts[classes, core].sum(axis=0)
        notable = max(_NOTABLE, _CLEAR / np.sqrt(counts.mean()))
        profile = (leads - leads.mean()) * ("profile" in differ_in)
        variance = sums.squares[classes, core].sum(axis=0) / counts
        ratio = np.sqrt(np.mean((variance + 1e-12) / (usual_variance + 1e-12)))
        spread = np.log(ratio) if "spread" in differ_in else 0
        wide = max(np.log(_NOTABLE_SPREAD), _CLEAR / np.sqrt(2 * counts.mean()))
        groups.append(
            Group(
                letter=letter(label),
                classes=len(classes),
                students=sum(cohort.members[at].students for at in classes),
                level=levels[label],
                spread="wider" if spread > wide else "narrower" if spread < -wide else "usual",
                stronger_in=names[profile > notable].tolist(),
                weaker_in=names[profile < -notable].tolist(),
                figures=sums.figures(classes),
                halves=halves.among(classes),
            )
        )
    return tuple(groups)


def _levels(leads: Floats, students: Ints) -> list[str]:
    """Words for groups' levels, strongest first. Groups close in level get the same word."""
    clear = np.maximum(_NOTABLE, _CLEAR * np.sqrt(1 / students[:-1] + 1 / students[1:]))
    tiers = np.concatenate([[0], np.cumsum(-np.diff(leads) > clear)])
    shares = np.bincount(tiers, students) / students.sum()
    words = ["higher", *["middle"] * (len(shares) - 2), "lower"]
    return ["middle" if shares[tier] > _MOST_STUDENTS else words[tier] for tier in tiers]


def _subjects(cohort: Cohort, headline: Headline, sums: Tally) -> tuple[Subject, ...]:
    figures = sums.figures(np.arange(len(cohort.members)))
    differs = sums.p_equal_means() <= _SUBJECT_ALARMS / len(cohort.subjects)
    # The verdict has the last word on the subjects that it weighed.
    differs[: cohort.core] &= headline.verdict != "alike"
    return tuple(
        Subject(
            name=subject.name,
            core=at < cohort.core,
            scale=subject.scale,
            axis=subject.axis,
            band_edges=subject.band_edges,
            figures=figures[subject.name],
            differs=bool(differs[at]),
        )
        for at, subject in enumerate(cohort.subjects)
    )


def _condensed(square: Floats) -> tuple[float, ...]:
    return tuple(squareform(square, checks=False).astype(float).round(3).tolist())


def _side_by_side(labels: Ints, places: Floats) -> tuple[int, ...]:
    """Group after group, each ordered along the map's main axis in the groups' own direction."""
    direction = 1 if (labels - labels.mean()) @ places >= 0 else -1
    return tuple(np.lexsort([direction * places, labels]).tolist())
