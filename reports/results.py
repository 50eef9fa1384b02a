"""The saved result: all that a report shows. It holds no student's name, id or single marks.

Figures are in real marks unless a comment says otherwise. A class's marks in a subject count
towards a figure only when there are at least `min_class_size` of them.
"""

from typing import Literal

from pydantic import Field

from classlens.algorithms.phrases import Aspect, Descent
from classlens.configs.scale import Scale
from classlens.reports.saved.base import Note, Saved
from classlens.reports.saved.methods import Merge, MethodResult
from classlens.reports.saved.progress import (
    Change,
    Finding,
    Progress,
    SchoolProgress,
    Sensitivity,
    Shift,
)
from classlens.reports.saved.questions import Questions
from classlens.reports.saved.reading import FileCounts, HeldFile

FORMAT = 2

#: `ungrouped` is never saved: it marks one subject's part of a grouping made on several.
Verdict = Literal["alike", "continuum", "groups", "too_few", "ungrouped"]


class Figures(Saved):
    """One subject in a class, a group or a cohort."""

    marks: int
    mean: float
    #: 95% interval of the mean.
    interval: tuple[float, float]
    sd: float
    #: Students in each grade band, weakest band first.
    bands: tuple[int, ...]
    #: Density at evenly spaced marks across the subject's `axis`, per mille of their total.
    #: Extreme marks are pulled in first, so that no bump shows one student.
    curve: tuple[int, ...]


class Subject(Saved):
    name: str
    #: Whether the classes were compared on it.
    core: bool
    scale: Scale
    #: Lowest and highest number on the charts' axis.
    axis: tuple[float, float]
    #: The mark that opens each grade band after the weakest, from weak to strong. A mark equal to
    #: an edge is in the stronger band.
    band_edges: tuple[float, ...]
    #: One for each grade band, the weakest first; empty when the bands have no names.
    band_names: tuple[str, ...] = ()
    #: The weakest mark that passes, when the config or the scale gives one.
    pass_mark: float | None = None
    figures: Figures
    #: Whether the classes' means in this subject differ by more than chance.
    differs: bool


class Halves(Saved):
    """A split into a strong and a weak part, each of at least `min_class_size` students."""

    weak_students: int
    strong_students: int
    weak_means: dict[str, float]
    strong_means: dict[str, float]


class Source(Saved):
    """Where some of a class's students, or of a group's classes, were in the previous term."""

    #: A class's name, or a group's letter.
    name: str
    count: int


class History(Saved):
    """Where a class came from."""

    descent: Descent
    #: Classes of the same school in the previous term, with the students that each gave.
    sources: tuple[Source, ...] = ()
    #: Its name last term; set only for `continued`.
    predecessor: str | None = None
    #: The letter that its group had then.
    previous_group: str | None = None
    #: Its group is not the one that continues that group. `moved` also needs a real change.
    regrouped: bool = False
    #: None when there are no ids.
    joined: int | None = None
    left: int | None = None
    change: Change | None = None


class ClassResult(Saved):
    school: str
    name: str = Field(alias="class")
    enrolled: int
    students: int
    #: In every subject that the class takes.
    means: dict[str, float]
    #: By subject, since the previous term and since the baseline.
    progress: dict[str, Progress] = {}
    progress_since_baseline: dict[str, Progress] = {}
    #: Its group's letter.
    group: str
    #: Share of resamples of the students in which the class stays in its group.
    confidence: float
    #: The second-nearest group, when the class is borderline.
    runner_up: str | None = None
    #: Changed group, and changed beyond noise. None with no single predecessor.
    moved: bool | None = None
    #: None in the first term.
    history: History | None = None
    #: The same in every term for a class that continues, as 10A1 does as 11A1.
    key: str = ""
    selective: bool = False
    #: Core subjects that it has no marks in. It is placed by the others.
    lacks: tuple[str, ...] = ()
    #: Set when it stands far from all the other classes.
    apart: Literal["above", "below"] | None = None
    figures: dict[str, Figures]
    halves: Halves | None = None
    #: Place on the map of classes, in no unit; both axes share one scale.
    position: tuple[float, float] = (0, 0)


class LeftOut(Saved):
    school: str
    #: Empty for one or two rows, since such a "class" may be a student's name in the wrong column.
    name: str = Field(alias="class")
    enrolled: int
    students: int
    #: `lacks_subject`, and the subjects in `lacks`, are found only in results of format 1.
    reason: Literal["too_small", "lacks_subject"]
    lacks: tuple[str, ...] = ()


class Group(Saved):
    """A group, or a band on a continuum."""

    #: A is the group with the highest average in this term.
    letter: str
    #: Stays with the group from term to term, and so gives its colour.
    key: int = 0
    classes: int
    students: int
    #: Its level against the cohort; `middle` unless the gap is clear.
    level: Literal["higher", "middle", "lower"]
    spread: Literal["wider", "usual", "narrower"]
    #: Subjects that stand out from the group's own general level.
    stronger_in: tuple[str, ...] = ()
    weaker_in: tuple[str, ...] = ()
    figures: dict[str, Figures]
    halves: Halves | None = None
    descent: Descent | None = None
    #: Last term's groups, with the classes that each gave.
    sources: tuple[Source, ...] = ()


class Likeness(Saved):
    """Pair widths, averaged over the core subjects: 0 is identical, 1 is no overlap.

    The width of two classes with no core subject in common is an estimate from their neighbours.

    Both lists hold the pairs (0,1), (0,2), ... (1,2), ... of `Analysis.classes`.
    """

    widths: tuple[float, ...]
    #: The mean width of two classes of those sizes made of shuffled students.
    chance: tuple[float, ...]
    #: Class indices, with alike classes side by side.
    order: tuple[int, ...]
    mean_width: float | None = None
    mean_chance: float | None = None
    #: For each class, the class that it is most like, allowing for their sizes.
    nearest: tuple[int, ...] = ()


class Tests(Saved):
    """The evidence behind the verdict."""

    p_differ: float
    #: None when the classes are alike, or no cut leaves a gap wide enough to be worth testing.
    p_groups: float | None
    differ_in: tuple[Aspect, ...]
    shuffles: int
    resamples: int


class SinceLastTerm(Saved):
    #: Index in `Results.analyses` is found by this term and cohort name.
    term: str
    cohort: str
    linked_by: Literal["students", "names"]
    shifts: dict[str, Shift] = {}
    #: Adjusted Rand index of the two headline groupings, over the classes that continued.
    agreement: float | None
    #: (school, class) of last term's classes whose students are gone.
    ended_classes: tuple[tuple[str, str], ...] = ()
    ended_groups: tuple[str, ...] = ()


class Analysis(Saved):
    """One cohort in one term."""

    term: str
    school: str | None
    year: str | None
    #: The one subject, where sections that each take one course are compared.
    course: str | None = None
    #: An English name that is unique in the term; reports build their own from the parts above.
    cohort: str
    #: The core subjects.
    subjects: tuple[str, ...]
    verdict: Verdict
    classes: tuple[ClassResult, ...]
    left_out: tuple[LeftOut, ...] = ()
    #: Strongest first. One group when the verdict is `alike`.
    groups: tuple[Group, ...] = ()
    #: In the order of the exports or the config.
    by_subject: tuple[Subject, ...] = ()
    tests: Tests | None = None
    #: None with more than 500 classes, whose pairs are too many to keep.
    likeness: Likeness | None = None
    #: The headline's tree; empty unless the classes differ.
    tree: tuple[Merge, ...] = ()
    methods: dict[str, MethodResult] = {}
    since: SinceLastTerm | None = None
    sensitivity: Sensitivity = Sensitivity()
    #: Empty, and not saved, unless the config asks.
    questions: Questions = Field(default=Questions(), exclude_if=lambda one: one == Questions())


class HeadCount(Saved):
    """One year group of one school. A student in several teaching groups counts once."""

    term: str
    school: str
    year: str
    students: int


class Provenance(Saved):
    run: str
    created: str
    seed: int
    standardise: str
    min_class_size: int
    #: SHA-256 of the settings that affect results.
    config_hash: str
    #: SHA-256 of each export, by its name in `Results.files`.
    inputs: dict[str, str]
    versions: dict[str, str]


class Results(Saved):
    format: int = FORMAT
    #: Every claim about the newest term, for every school, the most important first.
    findings: tuple[Finding, ...] = ()
    #: In time order.
    analyses: tuple[Analysis, ...]
    terms: tuple[str, ...]
    #: Every school read. One empty name when neither the files nor the config give any.
    schools: tuple[str, ...]
    head_counts: tuple[HeadCount, ...] = ()
    #: In a district.
    school_progress: tuple[SchoolProgress, ...] = ()
    #: Several schools, each compared on its own: an overview, and a report per school.
    district: bool = False
    #: The marks are the demo's invented ones, and the report says so.
    invented: bool = False
    files: tuple[FileCounts, ...] = ()
    notes: tuple[Note, ...] = ()
    held: tuple[HeldFile, ...] = ()
    provenance: Provenance
    #: Set in a recipient's part of the result (`reports/scope.py`), and never saved.
    only_years: tuple[str, ...] = Field(default=(), exclude=True)
    only_subjects: tuple[str, ...] = Field(default=(), exclude=True)
