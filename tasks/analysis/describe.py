"""Judges one cohort, and describes its classes and groups in real marks."""

from string import ascii_uppercase

import numpy as np
from scipy.spatial.distance import squareform

from classlens.algorithms.arrays import Floats, Ints, z_scores
from classlens.algorithms.density.fit import Densities
from classlens.algorithms.moments import Moments, class_moments
from classlens.algorithms.verdict.descriptions import describe_groups, find_apart
from classlens.algorithms.verdict.headline import RESAMPLES, SHUFFLES, Headline, judge_classes
from classlens.algorithms.verdict.positions import map_positions, principal_positions
from classlens.reports.results import Analysis, ClassResult, Group, Likeness, Subject, Tests
from classlens.reports.saved.methods import Merge
from classlens.reports.saved.progress import Sensitivity
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.figures import Tally, tally
from classlens.tasks.analysis.halves import CohortHalves, find_halves
from classlens.tasks.analysis.settings import AnalysisSettings

#: Below this confidence a class is borderline.
SURE = 0.8
_SUBJECT_ALARMS = 0.025
#: With more classes, the width of every pair is too much to save or to draw.
MOST_CLASSES_PAIRED = 500


def describe_cohort(
    cohort: Cohort, settings: AnalysisSettings, densities: Densities | None = None
) -> Analysis:
    """The cohort on its own; comparing the terms later adds what changed."""
    place = cohort.place
    analysis = Analysis(
        term=place.term,
        school=place.school,
        year=place.year,
        course=place.course,
        cohort=place.name,
        subjects=tuple(cohort.subjects[at].name for at in sorted(cohort.core)),
        verdict="too_few",
        classes=(),
        left_out=cohort.left_out,
    )
    if not cohort.members:
        return analysis

    rng = np.random.default_rng(settings.seed)
    marks, sizes = cohort.core_marks.marks, cohort.core_marks.sizes
    # Letters follow the averages that readers see, unless those are of different subjects.
    shares = class_moments(cohort.shares[:, cohort.core], cohort.classes)
    averages = shares.levels() if shares.counts.all() else None
    headline = judge_classes(marks, sizes, rng, settings.groups, averages)
    sums = tally(cohort.scores, cohort.sizes, cohort.subjects)
    z = z_scores(cohort.core_marks.shares, ddof=1)
    z_moments = class_moments(z, cohort.classes[cohort.core_rows])
    halves = find_halves(cohort, z, headline, settings.min_class_size)
    likeness = None
    if densities and len(sizes) <= MOST_CLASSES_PAIRED:
        positions = map_positions(densities.subject_widths)
        likeness = _likeness(densities, headline, positions)
    else:
        positions = principal_positions(cohort.core_marks.points())
    found = {
        "classes": _classes(cohort, headline, sums, z_moments, halves, positions),
        "groups": _groups(cohort, headline, sums, z_moments, halves),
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
        "likeness": likeness,
        "tree": tuple(
            Merge(left=int(left), right=int(right), height=round(height, 4))
            for left, right, height in headline.tree.tolist()
        ),
        "sensitivity": _sensitivity(cohort, sums.moments),
    }
    return analysis.model_copy(update=found | judged)


def letter(group: int) -> str:
    """A to Z, then AA, AB and so on."""
    before, last = divmod(group, 26)
    return (letter(before - 1) if before else "") + ascii_uppercase[last]


def _classes(
    cohort: Cohort,
    headline: Headline,
    sums: Tally,
    z: Moments,
    halves: CohortHalves,
    positions: Floats,
) -> tuple[ClassResult, ...]:
    is_ordinary = np.array([not member.selective for member in cohort.members])
    apart = {} if headline.verdict == "alike" else find_apart(z, is_ordinary)
    names = [subject.name for subject in cohort.subjects]
    classes = []
    for at, member in enumerate(cohort.members):
        group, nearness = int(headline.labels[at]), headline.nearness[at]
        rivals = np.where(np.arange(len(nearness)) == group, -1, nearness)
        taken = np.flatnonzero(sums.moments.counts[at]).tolist()
        classes.append(
            ClassResult(
                school=member.key.school,
                name=member.key.name,
                enrolled=member.enrolled,
                students=member.students,
                means={
                    names[column]: round(float(sums.moments.means[at, column]), 6)
                    for column in taken
                },
                group=letter(group),
                confidence=round(float(nearness[group]), 3),
                runner_up=letter(int(rivals.argmax())) if nearness[group] < SURE else None,
                selective=member.selective,
                lacks=[names[column] for column in sorted(cohort.core) if column not in taken],
                apart=apart.get(at),
                figures=sums.class_figures[at],
                halves=halves.of_classes.get(at),
                position=positions[at].round(3).tolist(),
            )
        )
    return tuple(classes)


def _groups(
    cohort: Cohort, headline: Headline, sums: Tally, z: Moments, halves: CohortHalves
) -> tuple[Group, ...]:
    def names(core_columns: Ints) -> list[str]:
        return [cohort.subjects[at].name for at in sorted(cohort.core[at] for at in core_columns)]

    groups = []
    for label, description in enumerate(describe_groups(z, headline.labels, headline.differ_in)):
        classes = np.flatnonzero(headline.labels == label)
        groups.append(
            Group(
                letter=letter(label),
                key=label,
                classes=len(classes),
                students=sum(cohort.members[at].students for at in classes),
                level=description.level,
                spread=description.spread,
                stronger_in=names(description.stronger_in),
                weaker_in=names(description.weaker_in),
                figures=sums.figures(classes),
                halves=halves.of_groups.get(label),
            )
        )
    return tuple(groups)


def _subjects(cohort: Cohort, headline: Headline, sums: Tally) -> tuple[Subject, ...]:
    figures = sums.figures(np.arange(len(cohort.members)))
    differs = sums.moments.p_equal_means() <= _SUBJECT_ALARMS / len(cohort.subjects)
    # The verdict has the last word on the subjects that it weighed.
    differs[list(cohort.core)] &= headline.verdict != "alike"
    return tuple(
        Subject(
            name=subject.name,
            core=at in cohort.core,
            scale=subject.scale,
            axis=subject.axis,
            band_edges=subject.band_edges,
            band_names=subject.band_names,
            pass_mark=subject.pass_mark,
            figures=figures[subject.name],
            differs=bool(differs[at]),
        )
        for at, subject in enumerate(cohort.subjects)
    )


def _sensitivity(cohort: Cohort, moments: Moments) -> Sensitivity:
    gaps, takers = moments.widest_gaps().round(3).tolist(), (moments.counts > 0).sum(axis=0)
    subjects = enumerate(cohort.subjects)
    return Sensitivity(gap={subject.name: gaps[at] for at, subject in subjects if takers[at] > 1})


def _likeness(densities: Densities, headline: Headline, positions: Floats) -> Likeness:
    widths, chance = densities.subject_widths, densities.chance_widths
    # The width of two classes with no subject in common is borrowed, so such a pair comes last.
    beyond_chance = np.where(densities.share_a_subject(), widths - chance, 2)
    np.fill_diagonal(beyond_chance, np.inf)
    pairs, by_chance = (squareform(one, checks=False).astype(float) for one in (widths, chance))
    # Group after group, each ordered along the map's main axis in the groups' own direction.
    labels, places = headline.labels, positions[:, 0]
    direction = 1 if (labels - labels.mean()) @ places >= 0 else -1
    return Likeness(
        widths=pairs.round(3).tolist(),
        chance=by_chance.round(3).tolist(),
        order=np.lexsort([direction * places, labels]).tolist(),
        mean_width=round(pairs.mean(), 3),
        mean_chance=round(by_chance.mean(), 3),
        nearest=beyond_chance.argmin(axis=1).tolist(),
    )
