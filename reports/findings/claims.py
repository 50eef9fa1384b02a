"""Words a saved finding: who, in what subject, which way, and the marks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from classlens.reports.answers import BulletPoint
from classlens.reports.findings.grouping import group_label, halves_in_marks, marks_in
from classlens.reports.language import Words
from classlens.reports.privacy import withheld
from classlens.reports.questions.gaps import word_gap
from classlens.reports.questions.marking import word_marking
from classlens.reports.results import ClassResult, Figures, Subject
from classlens.reports.saved.progress import Finding, Progress
from classlens.reports.view import CohortView, cohort_by_subject, grade, school_name, takers

#: Subjects whose marks are quoted for a finding on all of them.
_QUOTED_SUBJECTS = 2
_MOST_TAKERS = 3


def word_finding(finding: Finding, cohorts: Sequence[CohortView]) -> BulletPoint:
    """`cohorts` are those of the newest term. If they span schools, the school is named."""
    cohort = cohort_of(finding, cohorts)
    if cohort is None:
        return replace(_school(finding, cohorts), direction=finding.direction)
    result = class_named(finding, cohort)
    who = who_of(cohort, result, cohorts)
    match finding.kind:
        case "progress" if result:
            point = _progress(finding, cohort, result, who)
        case "apart" if result:
            point = _apart(finding, cohort, result, who)
        case "halves" if result:
            point = _halves(finding, cohort, result, who)
        case "support":
            point = _support(finding, cohort, result, who)
        case "marking" | "gap":
            point = _question(finding, cohort, cohorts)
        case _:
            point = _shift(finding, cohort, result, who)
    if finding.kind in ("progress", "apart") and _school_among(cohort, cohorts):
        scope = cohort.words.say("It is compared within its own school.")
        point = replace(point, aside=f"{point.aside} {scope}")
    anchor = cohort.card_anchor(result) if result else cohort.anchor
    # Generous marking, or a gap that grew, is `up` but not stronger.
    direction = None if finding.kind in ("marking", "gap") else finding.direction
    return replace(point, direction=direction, target=cohort.target(anchor))


def cohort_of(finding: Finding, cohorts: Sequence[CohortView]) -> CohortView | None:
    """None for a finding on a whole school."""
    name, term = finding.cohort, finding.term
    return next((one for one in cohorts if one.now.cohort == name and one.now.term == term), None)


def class_named(finding: Finding, cohort: CohortView) -> ClassResult | None:
    """A finding on a year group is one class's if no other takes the subject."""
    if finding.kind in ("shift", "support") and finding.subject and not finding.class_name:
        classes = takers(finding.subject, cohort.now.classes)
        return classes[0] if len(classes) == 1 else None
    return cohort.class_of(finding)


def quoted_subjects(finding: Finding, cohort: CohortView) -> list[str]:
    """The few subjects whose marks are given: those that show it most clearly."""
    result = cohort.class_of(finding)
    if finding.subject or result is None:
        return [finding.subject] if finding.subject else []
    leads = {
        one.name: one.scale.direction * (mean - one.figures.mean) / (one.figures.sd or 1)
        for one in cohort.core
        if (mean := finding.after.get(one.name)) is not None
    }
    if made := _progress_since(result, finding.since):
        leads = {name: made[name].unusualness for name in made if name in finding.after} or leads
    clearest = sorted(leads, key=leads.__getitem__, reverse=finding.direction == "up")
    return [name for name in cohort.subjects if name in clearest[:_QUOTED_SUBJECTS]]


def _school_among(cohort: CohortView, cohorts: Sequence[CohortView]) -> list[str]:
    """Its school's name, if there are others to tell it from."""
    if all(other.now.school == cohort.now.school for other in cohorts):
        return []
    return [school_name(cohort.now.school or "", cohort.words)]


def who_of(cohort: CohortView, result: ClassResult | None, cohorts: Sequence[CohortView]) -> str:
    """The class or the year group, and where among `cohorts` it is if its name does not say."""
    places = _school_among(cohort, cohorts)
    if result is None and not cohort.year_name:
        return places[0] if places else cohort.words.say("The school")
    if result is None:
        name = cohort.year_name
    else:
        name = cohort.label(result)
        if cohort.now.year and not result.name.startswith(cohort.now.year):
            places.append(cohort.year_name)
    return f"{name} ({', '.join(places)})" if places else name


def _progress(finding: Finding, cohort: CohortView, result: ClassResult, who: str) -> BulletPoint:
    say, subject = cohort.words.say, finding.subject or cohort.now.course
    match finding.direction, subject:
        case "up", None:
            title = say("{who} gained ground across its subjects", who=who)
        case _, None:
            title = say("{who} lost ground across its subjects", who=who)
        case "up", _:
            title = say("{who} gained ground in {subject}", who=who, subject=subject)
        case _:
            title = say("{who} lost ground in {subject}", who=who, subject=subject)
    subjects = quoted_subjects(finding, cohort)
    asides = [_all_classes(finding, cohort, subjects), *_progress_notes(finding, cohort, result)]
    rivals = cohort.links(one for one in cohort.now.classes if one.name == finding.only_against)
    text = _its_marks(finding, cohort, subjects)
    return BulletPoint(text, title=title, aside=" ".join(asides), links=rivals)


def _progress_since(result: ClassResult, term: str | None) -> dict[str, Progress]:
    made = [*result.progress_since_baseline.items(), *result.progress.items()]
    return {subject: progress for subject, progress in made if progress.since == term}


def _progress_notes(finding: Finding, cohort: CohortView, result: ClassResult) -> Iterator[str]:
    words, subject = cohort.words, finding.subject or cohort.now.course or ""
    made = _progress_since(result, finding.since)
    if finding.linked_by == "names":
        yield words.say("With no student ids, this is weaker evidence.")
    elif subject in made:
        yield _against_others(cohort, subject, made[subject])
    if not finding.before:
        yield words.say(
            "Its students were followed from their classes in {term}.", term=finding.since
        )
    if finding.held_two_terms:
        yield words.say("This was also found last term.")
    if finding.reverses_last_term:
        yield words.say("Last term it went the other way, so this may be a return to normal.")
    if finding.only_against:
        yield words.say(
            "The only other class is {name}, so marks cannot tell which of the two changed.",
            name=finding.only_against,
        )
    if result.moved and not finding.subject and cohort.groups:
        group = cohort.group_name(result.group)
        label = group_label(cohort, result.group)
        yield words.say("It is now in {group} ({label}).", group=group, label=label)
    opposite = [
        other.subject
        for other in cohort.findings
        if other.kind == "progress"
        and other.subject
        and other.direction != finding.direction
        and cohort.class_of(other) is result
    ]
    if opposite and finding.subject:
        yield words.say(
            "It went the other way in {subjects}: check that no marks were swapped.",
            subjects=words.join(opposite),
        )


def _against_others(cohort: CohortView, subject: str, made: Progress) -> str:
    say, size = cohort.words.say, cohort.mark(subject, abs(made.estimate))
    if made.estimate > 0:
        return say("It did {size} marks better than students with equal earlier marks.", size=size)
    return say("It did {size} marks worse than students with equal earlier marks.", size=size)


def _its_marks(finding: Finding, cohort: CohortView, subjects: Sequence[str]) -> str:
    say = cohort.words.say
    if all(name in finding.before for name in subjects):
        moves = marks_in(cohort, subjects, finding.after, finding.before)
        return say("Since {term}, its average went {moves}.", term=finding.since, moves=moves)
    return say("It averages {marks}.", marks=marks_in(cohort, subjects, finding.after))


def _all_classes(finding: Finding, cohort: CohortView, subjects: Sequence[str]) -> str:
    """The averages to read a class's beside, since a paper may have been easy or hard for all."""
    earlier = cohort.in_term(finding.since)
    before = {}
    if earlier and all(name in finding.before and name in earlier.subjects for name in subjects):
        before = {name: earlier.subjects[name].figures.mean for name in subjects}
    after = {name: cohort.subjects[name].figures.mean for name in subjects}
    return cohort.words.say(
        "All classes: {marks}.", marks=marks_in(cohort, subjects, after, before)
    )


def _last_term(cohort: CohortView, result: ClassResult, subjects: Sequence[str]) -> str:
    """For a finding on how things stand: whether that is new, unless another finding says."""
    before, earlier = cohort.before, cohort.predecessor(result)
    if not (before and earlier and all(name in earlier.means for name in subjects)):
        return ""
    changes = [one for one in cohort.findings if one.since == before.now.term]
    if any([one.subject] == subjects and class_named(one, cohort) is result for one in changes):
        return ""
    marks = marks_in(before, subjects, earlier.means)
    return cohort.words.say("In {term} it averaged {marks}.", term=before.now.term, marks=marks)


def _apart(finding: Finding, cohort: CohortView, result: ClassResult, who: str) -> BulletPoint:
    say, subjects = cohort.words.say, quoted_subjects(finding, cohort)
    if finding.subject and not cohort.now.course:
        title = say(
            "{who} stands far lower in {subject} than in its other subjects",
            who=who,
            subject=finding.subject,
        )
        subjects += [name for name in finding.after if name != finding.subject]
    elif finding.direction == "up":
        title = say("{who} has far stronger marks than all the other classes", who=who)
    else:
        title = say("{who} has far weaker marks than all the other classes", who=who)
    if len(subjects) == 1:
        title = f"{title} ({subjects[0]})"
    text = say("It averages {marks}.", marks=marks_in(cohort, subjects, finding.after))
    aside = f"{_all_classes(finding, cohort, subjects)} {_last_term(cohort, result, subjects)}"
    return BulletPoint(text, title=title, aside=aside.strip())


def _halves(finding: Finding, cohort: CohortView, result: ClassResult, who: str) -> BulletPoint:
    say = cohort.words.say
    return BulletPoint(
        halves_in_marks(cohort, result.halves, finding.subject) if result.halves else "",
        title=say("{who} is split into a stronger and a weaker half", who=who),
        aside=say("Teaching at two levels may help."),
    )


def _support(
    finding: Finding, cohort: CohortView, result: ClassResult | None, who: str
) -> BulletPoint:
    words, subject = cohort.words, cohort.subjects[finding.subject or ""]
    figures = result.figures[subject.name] if result else subject.figures
    title = words.say("{who} may need support in {subject}", who=who, subject=subject.name)
    average = words.say("It averages {marks}.", marks=cohort.mark(subject.name, figures.mean))
    note = (
        _last_term(cohort, result, [subject.name]) if result else _whose_marks(cohort, subject.name)
    )
    return BulletPoint(
        _missing_the_pass(subject, figures, words),
        title=title,
        aside=f"{average} {note}".strip(),
        links=() if result else cohort.links(),
    )


def _missing_the_pass(subject: Subject, figures: Figures, words: Words) -> str:
    if subject.pass_mark is None:
        return ""
    mark = grade(subject, subject.pass_mark, words)
    if subject.pass_mark not in subject.band_edges:
        return words.say("Many of its students miss the pass mark of {mark}.", mark=mark)
    failing = sum(figures.bands[: subject.band_edges.index(subject.pass_mark) + 1])
    values = {"count": words.number(failing), "total": words.number(figures.marks), "mark": mark}
    if withheld(figures):
        return words.say(
            "At least {count} of its {total} students miss the pass mark of {mark}.", **values
        )
    return words.say("{count} of its {total} students miss the pass mark of {mark}.", **values)


def _shift(
    finding: Finding, cohort: CohortView, result: ClassResult | None, who: str
) -> BulletPoint:
    say, subject = cohort.words.say, finding.subject or ""
    if finding.direction == "up":
        title = say("{who} as a whole has stronger marks in {subject}", who=who, subject=subject)
    else:
        title = say("{who} as a whole has weaker marks in {subject}", who=who, subject=subject)
    whose = (
        say("There is no other class to set it against.")
        if result
        else _whose_marks(cohort, subject)
    )
    caution = say("Marks cannot tell whether the papers or the students changed.")
    text, aside = _its_marks(finding, cohort, [subject]), f"{whose} {caution}".strip()
    return BulletPoint(text, title=title, aside=aside, links=cohort.links())


def _whose_marks(cohort: CohortView, subject: str) -> str:
    """A finding on a year group may rest on the few classes that take an elective."""
    words, classes = cohort.words, takers(subject, cohort.now.classes)
    if len(classes) == len(cohort.now.classes) and not cohort.now.course:
        return ""
    names = cohort.listed(classes) if len(classes) <= _MOST_TAKERS else words.classes(len(classes))
    return words.say("This is from the marks of {classes}.", classes=names)


def _question(finding: Finding, cohort: CohortView, cohorts: Sequence[CohortView]) -> BulletPoint:
    if finding.kind == "marking":
        title, text = word_marking(finding, cohort)
    else:
        place = cohort.now.school, cohort.now.year
        year_group = [one for one in cohorts if (one.now.school, one.now.year) == place]
        title, text = word_gap(finding, year_group)
    return BulletPoint(text, title=" · ".join([*_school_among(cohort, cohorts), title]))


def _school(finding: Finding, cohorts: Sequence[CohortView]) -> BulletPoint:
    words = cohorts[0].words
    who, subject = school_name(finding.school or "", words), finding.subject
    if finding.direction == "up":
        title = words.say("{who} gained ground on its district", who=who)
    else:
        title = words.say("{who} lost ground to its district", who=who)
    if subject:
        title = f"{title} ({subject})"
    moves = [
        marks_in(cohort, [name], finding.after, finding.before, named=True)
        for name, cohort in cohort_by_subject(cohorts).items()
        if subject in (None, name) and name in finding.before and name in finding.after
    ]
    told = words.join(moves[:_QUOTED_SUBJECTS])
    text = words.say("Since {term}, its average went {moves}.", term=finding.since, moves=told)
    aside = words.say("This was also found last term.") if finding.held_two_terms else ""
    return BulletPoint(text if moves else "", title=title, aside=aside)
