"""The saved result: all that a report shows. It holds no student's name, id or single marks.

Figures are in real marks unless a comment says otherwise. A class's marks in a subject count
towards a figure only when there are at least `min_class_size` of them.
"""

from typing import Literal

from pydantic import Field, JsonValue

from classlens.configs.scale import Scale
from classlens.reports.notes import FileCounts, HeldFile, Note, Saved

FORMAT = 1

Verdict = Literal["alike", "continuum", "groups", "too_few"]
Aspect = Literal["level", "profile", "spread", "shape"]
Descent = Literal["continued", "split", "merged", "reshuffled", "new"]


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


class Change(Saved):
    """How a class changed against the other classes since the previous term."""

    #: Beyond noise. When false, nothing below should be presented as a change.
    real: bool
    #: What changed most: all subjects together, one subject, or how far apart the students are.
    aspect: Literal["level", "subject", "spread"]
    subject: str | None = None
    #: Stronger (whichever way the scale runs) or, for spread, wider.
    upward: bool
    #: `unknown` when there are no ids to follow students by.
    cause: Literal["same_students", "membership", "unknown"]
    #: Change in the mean beyond the typical class's change; positive is stronger.
    gains: dict[str, float]


class History(Saved):
    """Where a class came from."""

    descent: Descent
    #: Classes of the same school in the previous term, with the students that each gave.
    sources: tuple[Source, ...] = ()
    #: Its name last term; set only for `continued`.
    predecessor: str | None = None
    previous_group: str | None = None
    #: None when there are no ids.
    joined: int | None = None
    left: int | None = None
    change: Change | None = None


class ClassResult(Saved):
    school: str
    name: str = Field(alias="class")
    enrolled: int
    students: int
    means: dict[str, float]
    group: str
    #: Share of resamples of the students in which the class stays in its group.
    confidence: float
    #: The second-nearest group, when the class is borderline.
    runner_up: str | None = None
    #: Changed group, and changed beyond noise. None with no single predecessor.
    moved: bool | None = None
    #: None in the first term.
    history: History | None = None
    selective: bool = False
    figures: dict[str, Figures]
    halves: Halves | None = None
    #: Place on the map of classes, in no unit; both axes share one scale.
    position: tuple[float, float] = (0, 0)


class LeftOut(Saved):
    school: str
    name: str = Field(alias="class")
    enrolled: int
    students: int
    reason: Literal["too_small", "lacks_subject"]
    #: The core subjects in which it has too few marks.
    lacks: tuple[str, ...] = ()


class Group(Saved):
    """A group, or a band on a continuum. Its letter, and so its colour, lasts across terms."""

    letter: str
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


class Merge(Saved):
    """A step of a tree. Nodes are numbered as in SciPy: the classes, then each merge."""

    left: int
    right: int
    height: float
    #: Width tree: the width of as many classes, of the same sizes, of shuffled students.
    chance: float | None = None
    #: Fuzzy tree: how firmly each side belongs to the merge.
    memberships: tuple[float, float] | None = None


class Evidence(Saved):
    """Why a method chose its number of groups."""

    #: One of `classlens.algorithms.registry.RULES`.
    rule: str
    #: (number of groups, the rule's score).
    scores: tuple[tuple[int, float], ...] = ()


class MethodResult(Saved):
    #: The registry id. The key in `Analysis.methods` differs when a method is listed twice.
    method: str
    status: Literal["ok", "skipped", "failed"]
    reason: str | None = None
    options: dict[str, JsonValue] = {}
    #: One of `classlens.algorithms.registry.VIEWS`: what the method sees of a class.
    sees: str = "means"
    labels: tuple[int, ...] = ()
    evidence: Evidence | None = None
    tree: tuple[Merge, ...] = ()
    #: Classes x groups.
    memberships: tuple[tuple[float, ...], ...] = ()
    indices: dict[str, float] = {}
    #: Sentences from `classlens.algorithms.registry.REMARKS`; `reason` is one too.
    remarks: tuple[str, ...] = ()
    #: Adjusted Rand index with the headline, each other method, and itself last term.
    agreement: float | None = None
    agreement_with: dict[str, float] = {}
    agreement_with_previous: float | None = None


class Likeness(Saved):
    """Pair widths, averaged over the core subjects: 0 is identical, 1 is no overlap.

    Both lists hold the pairs (0,1), (0,2), ... (1,2), ... of `Analysis.classes`.
    """

    widths: tuple[float, ...]
    #: The mean width of two classes of those sizes made of shuffled students.
    chance: tuple[float, ...]
    #: Class indices, with alike classes side by side.
    order: tuple[int, ...]


class Tests(Saved):
    """The evidence behind the verdict."""

    p_differ: float
    #: None when the classes are alike, or no cut leaves a gap wide enough to be worth testing.
    p_groups: float | None
    differ_in: tuple[Aspect, ...]
    shuffles: int
    resamples: int


class Shift(Saved):
    """The whole cohort's change in one subject. Marks cannot say if the paper caused it."""

    before: float
    after: float
    #: 95% interval of after - before.
    interval: tuple[float, float]
    real: bool
    #: Over the students with a mark in both terms; false when there are no ids.
    same_students: bool


class SinceLastTerm(Saved):
    #: Index in `Results.analyses` is found by this term and cohort name.
    term: str
    cohort: str
    linked_by: Literal["students", "names"]
    shifts: dict[str, Shift]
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
    #: Core subjects first.
    by_subject: tuple[Subject, ...] = ()
    tests: Tests | None = None
    likeness: Likeness | None = None
    #: The headline's tree; empty unless the classes differ.
    tree: tuple[Merge, ...] = ()
    methods: dict[str, MethodResult] = {}
    since: SinceLastTerm | None = None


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
    #: In time order.
    analyses: tuple[Analysis, ...]
    terms: tuple[str, ...]
    #: Every school read. One empty name when neither the files nor the config give any.
    schools: tuple[str, ...]
    #: Several schools, each compared on its own: an overview, and a report per school.
    district: bool = False
    #: The marks are the demo's invented ones, and the report says so.
    invented: bool = False
    files: tuple[FileCounts, ...] = ()
    notes: tuple[Note, ...] = ()
    held: tuple[HeldFile, ...] = ()
    provenance: Provenance
