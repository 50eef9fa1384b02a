"""The first screen: the leading findings, what was checked, and how each year group compares."""

from collections import Counter
from collections.abc import Iterator, Sequence

from classlens.reports.answers import Answer, BulletPoint
from classlens.reports.findings.claims import word_finding
from classlens.reports.findings.grouping import year_in_brief
from classlens.reports.language import Words, words_for
from classlens.reports.privacy import recipients_copy
from classlens.reports.results import Results, Verdict
from classlens.reports.saved.base import Note
from classlens.reports.saved.progress import Finding
from classlens.reports.saved.reading import HeldFile
from classlens.reports.tables import Link
from classlens.reports.view import CohortView, cohorts_of, current, school_name, year_groups

MOST_FINDINGS = 7
MOST_WARNINGS = 5
#: The id of the page's section that has the findings past the first screen's.
FINDINGS_ANCHOR = "findings-more"
#: The id of the section that has every warning.
READING_ANCHOR = "reading"


def headlines(results: Results, language: str) -> list[str]:
    """The first screen as lines of plain text, with the same figures as the page."""
    words, copy = words_for(language), recipients_copy(results)
    answers = first_screen(copy, current(cohorts_of(copy, words)), words)
    return [line for answer in answers for line in answer.lines()]


def leading_findings(results: Results) -> tuple[Finding, ...]:
    return _newest_findings(results)[:MOST_FINDINGS]


def _newest_findings(results: Results) -> tuple[Finding, ...]:
    """In a district, a school that lacks the newest term has older ones, for its own page."""
    if not results.district:
        return results.findings
    return tuple(finding for finding in results.findings if finding.term == results.terms[-1])


def first_screen(results: Results, cohorts: list[CohortView], words: Words) -> list[Answer]:
    """`cohorts` are those of the newest term."""
    if not cohorts:
        lead = words.say("There are no classes to report on.")
        answers = [Answer(words.say("What needs a look?"), lead)]
    elif results.district:
        answers = [_findings(results, cohorts, words), _district_in_brief(cohorts, words)]
    else:
        answers = [_findings(results, cohorts, words), *map(year_in_brief, year_groups(cohorts))]
    if warnings := _warnings(results, words):
        lead = words.say("These may bear on the findings.")
        title, links = words.say("About the marks"), named_in_notes(results, cohorts)
        points = [BulletPoint(text, links=links) for text in warnings]
        answers.append(Answer(title, lead, points, layout="brief", target=f"#{READING_ANCHOR}"))
    return answers


def _findings(results: Results, cohorts: list[CohortView], words: Words) -> Answer:
    points = [word_finding(finding, cohorts) for finding in leading_findings(results)]
    count = len(_newest_findings(results))
    if count > len(points):
        rest = words.plural("{n} more finding.", "{n} more findings.", count - len(points))
        points.append(BulletPoint(rest, target=f"#{FINDINGS_ANCHOR}"))
    notes = [*_what_was_checked(results, cohorts, words), *letter_values(cohorts, words)]
    points.append(BulletPoint(" ".join(notes)))
    if count:
        lead = words.plural("{n} finding.", "{n} findings, the most important first.", count)
    else:
        lead = words.say("Nothing is clear enough to be called a finding.")
    question = words.say("What changed, and what needs a look?")
    return Answer(question, lead, points, layout="findings")


def _what_was_checked(results: Results, cohorts: list[CohortView], words: Words) -> Iterator[str]:
    """Silence about a class is no proof that it held steady, so say what could have been seen."""
    classes = [result for cohort in cohorts for result in cohort.now.classes]
    checked = [result for result in classes if result.progress]
    if not checked:
        if any(cohort.before for cohort in cohorts):
            yield words.say("No class could be checked for change.")
        else:
            yield words.say("There is no earlier term to compare with.")
        return
    made = [
        progress
        for result in checked
        for progress in (*result.progress.values(), *result.progress_since_baseline.values())
    ]
    earlier = {progress.since for progress in made}
    subjects = {subject for result in checked for subject in result.progress}
    yield words.say(
        "Checked for change since {terms}: {classes} in {subjects}.",
        terms=words.join(term for term in results.terms if term in earlier),
        classes=words.classes(len(checked)),
        subjects=words.plural("{n} subject", "{n} subjects", len(subjects)),
    )
    if unchecked := len(classes) - len(checked):
        yield words.plural(
            "{n} more class has no earlier marks, or no other class to be set against.",
            "{n} more classes have no earlier marks, or no other class to be set against.",
            unchecked,
        )
    yield from _could_be_missed(cohorts, words)
    if not any(finding.kind in ("progress", "school") for finding in results.findings):
        yield words.say(
            "Any class that came close to being named is shaded in the report’s tables."
        )
    if any(progress.linked_by == "names" for progress in made):
        yield words.say("With no student ids, classes were matched by name, which is weaker.")


def _could_be_missed(cohorts: Sequence[CohortView], words: Words) -> Iterator[str]:
    """In marks or, where the subjects have different scales, as a share of the scale."""
    spans, sizes = set(), []
    for cohort in cohorts:
        for name, size in cohort.now.sensitivity.change.items():
            scale = cohort.subjects[name].scale
            spans.add(scale.high - scale.low)
            sizes.append((size / (scale.high - scale.low), cohort.mark(name, size)))
    if not sizes:
        return
    (low_share, low), (high_share, high) = min(sizes), max(sizes)
    if len(spans) > 1:
        low, high = words.percent(low_share), words.percent(high_share)
    told = low if low == high else words.say("{low} to {high}", low=low, high=high)
    if len(spans) > 1:
        yield words.say("A change of under {size} of the scale could have been missed.", size=told)
    else:
        yield words.say("A change of under {size} marks could have been missed.", size=told)


def letter_values(cohorts: Sequence[CohortView], words: Words) -> list[str]:
    """An average of letter grades is a number, so say what each counts as, unless it is plain."""
    keys = []
    for cohort in cohorts:
        for subject in cohort.now.by_subject:
            marks = {name: words.short_number(mark) for name, mark in subject.scale.letters.items()}
            keys.append(
                "; ".join(f"{name} = {mark}" for name, mark in marks.items() if name != mark)
            )
    return [
        words.say("Letter grades count as: {values}.", values=key)
        for key in dict.fromkeys(keys)
        if key
    ]


def verdict_names(words: Words) -> dict[Verdict, str]:
    return {
        "alike": words.say("No clear difference"),
        "continuum": words.say("Differ by degrees"),
        "groups": words.say("Distinct groups"),
        "too_few": words.say("Too few to compare"),
    }


def verdict_counts(cohorts: Sequence[CohortView], words: Words) -> dict[str, int]:
    """By the verdict's name. Ability sets are meant to differ, and are not counted."""
    found = Counter(cohort.now.verdict for cohort in cohorts if not cohort.in_sets)
    return {name: found[verdict] for verdict, name in verdict_names(words).items()}


def _district_in_brief(cohorts: Sequence[CohortView], words: Words) -> Answer:
    counts, points = verdict_counts(cohorts, words), []
    total = words.number(sum(counts.values()))
    for name, count in counts.items():
        if count:
            share = words.say("{count} of {total}", count=words.number(count), total=total)
            points.append(BulletPoint(f"{share}.", title=name))
    lead = words.say("Each one’s classes are compared within their own school.")
    return Answer(words.say("Year groups and courses"), lead, points, layout="brief")


def named_in_notes(results: Results, cohorts: Sequence[CohortView]) -> list[Link]:
    """The cards of the classes that this term's notes name, unless two classes share the name."""
    names = {
        name
        for note in results.notes
        if not _is_old(note, results.terms)
        for name in str(note.values.get("classes", "")).split(", ")
    }
    links = [link for cohort in cohorts if names for link in cohort.links() if link.text in names]
    counts = Counter(link.text for link in links)
    return [link for link in links if counts[link.text] == 1]


def _warnings(results: Results, words: Words) -> list[str]:
    """Held files first, and warnings about earlier terms last."""
    texts = [_held_back(held, words) for held in results.held]
    has_several_schools = results.district or len(results.schools) > 1
    for note in sorted(results.notes, key=lambda note: _is_old(note, results.terms)):
        # Each year group's own lines name the classes that were left out.
        if note.warning and note.code != "small_classes":
            school = note.school if has_several_schools else None
            prefix = f"{school_name(school, words)}: " if school else ""
            texts.append(prefix + words.note(note))
    texts = list(dict.fromkeys(texts))
    if len(texts) > MOST_WARNINGS + 1:
        rest = words.number(len(texts) - MOST_WARNINGS)
        texts[MOST_WARNINGS:] = [words.say("There are {count} more warnings.", count=rest)]
    return texts


def _held_back(held: HeldFile, words: Words) -> str:
    school = school_name(held.school, words) if held.school else words.say("its school")
    return words.say(
        "An export has faults and was held back, so {school} has no report.", school=school
    )


def _is_old(note: Note, terms: tuple[str, ...]) -> bool:
    named = str(note.values.get("terms") or note.values.get("term") or "")
    return bool(named and terms and terms[-1] not in named)
