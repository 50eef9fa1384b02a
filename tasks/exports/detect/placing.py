"""Settles what a table's columns leave unsaid, from its titles and the names around it."""

import numpy as np

from classlens.tasks.exports.detect.paths import NameParts, match_patterns, read_name, read_path
from classlens.tasks.exports.job import ReadingJob, once_per_job
from classlens.tasks.exports.layout import Clues, Layout, Placing, Roles, TableSource
from classlens.tasks.exports.problems import Refusal
from classlens.tasks.exports.term_names import TermName
from classlens.tasks.exports.year_groups import plain_year, year_of
from classlens.tasks.spelling import squeeze

#: More students than this are not one class, so an unknown name is not taken for theirs.
_LARGEST_CLASS = 60
_USUAL_CLASS = 40
_ORIGINS = {True: "the title", False: "the name of the sheet, the file or a folder"}


def place_table(layout: Layout, job: ReadingJob) -> Placing:
    """The layout's own placing has only what the titles say."""
    roles, source, title = layout.roles, layout.roles.source, layout.placing
    needs = _needs(layout, job)
    stated = match_patterns(job.settings.file_names, source.path)
    names, vendor = _names(roles, stated, job)
    term = _known_term(source, stated, title, names, job)
    years = (title.year, *(name.term for name in names))
    year = next((year for year in years if year.year_text), TermName())
    has_term = bool(term.text) or "term" not in needs
    in_names = next((name.class_name for name in names if name.class_name), "")
    class_name = stated.get("class") or title.class_name or vendor.get("class") or in_names
    subject = stated.get("subject") or title.subject or vendor.get("subject", "")

    explained = {*map(squeeze, (class_name, subject, title.school, *stated.values()))}
    explained.update(map(squeeze, (*roles.values("school"), *roles.values("class"))))
    free = [name for name in names if name.rest and squeeze(name.rest) not in explained]
    # What is still lacking takes the free names in turn: the subject, the class, then the term.
    lacks_class = "class" in needs and not class_name
    if lacks_class:
        free = _apart_from_subjects(free, job)
    free = _without_teachers(free, lacks_class, job)
    if "subject" in needs and not subject:
        subject = _take_subject(free, has_term, source, job)
    free = [name for name in free if not job.is_subject(name.rest)]
    if _count_students(roles) == 1:
        # One student's file or sheet may well be named after them.
        free = [name for name in free if name.text not in (source.sheet, source.path.stem)]
    if lacks_class:
        class_name = _take_class(free, has_term or source.is_one_of_several, roles, job)
    if not has_term:
        text = _take_term(free, names, roles.values("class") or [class_name], job)
        has_year = bool(year.year_text) or "school_year" in roles.labels
        term = job.terms.verbatim(text or ("" if has_year else _last_resort(roles, job)))
    in_title = {"class": title.class_name, "subject": title.subject, "term": title.term.text}
    origins = {
        role: "`file_names` (config)" if role in stated else _ORIGINS[bool(in_title[role])]
        for role in needs
        if role != "subject" or subject
    }
    return Placing(
        origins=origins,
        school=stated.get("school") or title.school,
        class_name=class_name,
        subject=subject if "subject" in stated else subject.replace("_", " "),
        term=term,
        year=year,
        unexplained=tuple(name.rest for name in reversed(free)),
        year_group=next((name.year_group for name in names if name.year_group), ""),
    )


def is_filed_by_subject(source: TableSource, job: ReadingJob) -> bool:
    names = [read_name(source.sheet, job), *read_path(source.path, job)]
    return any(job.is_subject(name.rest) for name in _apart_from_subjects(names, job))


def _needs(layout: Layout, job: ReadingJob) -> set[str]:
    """Those of "class", "subject" and "term" that no column gives."""
    measures, roles = layout.measures, layout.roles
    in_headers = {
        "class": all(job.subject_key(measure.subject) in roles.sets for measure in measures),
        "subject": all(measure.subject for measure in measures),
        "term": all(measure.term for measure in measures),
    }
    return {role for role, is_given in in_headers.items() if not is_given} - roles.labels.keys()


def _names(
    roles: Roles, stated: dict[str, str], job: ReadingJob
) -> tuple[list[NameParts], dict[str, str]]:
    """The sheet's, file's and folders' names, and the fields of the vendor's file name."""
    source = roles.source
    stem, *folders = read_path(source.path, job)
    vendor = match_patterns(roles.profile.file_names, source.path) if roles.profile else {}
    if "class" in vendor and vendor["subject"] in job.words.names["class"]:
        vendor = {"class": vendor["subject"], "subject": vendor["class"]}
    if "subject" in vendor:
        # The download's date beside the course's name is no term.
        classes = [vendor["class"]] if "class" in vendor else roles.values("class")
        stem = _read_course(vendor["subject"], folders, classes, job)
        vendor["subject"] = stem.rest
    if vendor or stated:
        stem = NameParts(term=stem.term, class_name=stem.class_name)
    sheet = read_name(source.sheet, job)
    is_telling = sheet.term.unit or sheet.class_name or job.is_subject(sheet.rest)
    sheets = [sheet] if source.is_one_of_several or is_telling else []
    return [*sheets, stem, *folders], vendor


def _read_course(
    name: str, folders: list[NameParts], classes: list[str], job: ReadingJob
) -> NameParts:
    """A course's name may hold its term or class. `Algebra 2A` and `Physics H2` only seem to."""
    parts = read_name(name, job)
    is_term = parts.term.unit and all(
        folder.term.part == parts.term.part for folder in folders if folder.term.unit
    )
    is_class = parts.class_name and (not classes or parts.class_name in classes)
    return parts if parts.rest and (is_term or is_class) else NameParts(rest=name)


def _known_term(
    source: TableSource,
    stated: dict[str, str],
    title: Clues,
    names: list[NameParts],
    job: ReadingJob,
) -> TermName:
    sheet = read_name(source.sheet, job).term
    if sheet.is_whole_year and source.is_one_of_several:
        return sheet
    if sheet.is_numbered and sheet.contradicts(title.term):
        problem = f"its title says {title.term.text}, which is not what the sheet is called"
        raise Refusal(problem, "Correct whichever is wrong.")
    in_pattern = job.terms.verbatim(stated.get("term", ""))
    if in_pattern.text and not in_pattern.contradicts(title.term):
        return in_pattern
    terms = [term for term in (title.term, *(name.term for name in names)) if term.part_text]
    # `HK1/midterm.csv` and `HK1/final.csv` are two stages of one term.
    if len(terms) > 1 and terms[0].stage is not None and not terms[0].unit and terms[1].unit:
        return job.terms.verbatim(f"{terms[1].text} {terms[0].part_text}")
    return terms[0] if terms else TermName()


@once_per_job
def _subject_in(name: str, job: ReadingJob) -> str:
    match = job.words.subjects.search(name)
    return name[slice(*match.span())] if match else ""


def _apart_from_subjects(free: list[NameParts], job: ReadingJob) -> list[NameParts]:
    """`BIO SS1A` is a subject and a class, if the rest has a number or names a folder too."""
    names = []
    for name in free:
        subject = _subject_in(name.rest, job)
        rest = name.rest.replace(subject, "").strip(" -_")
        is_class = any(map(str.isdecimal, rest)) or any(rest == other.rest for other in free)
        if subject and is_class and not job.is_subject(name.rest):
            names += [NameParts(rest=subject), NameParts(rest, rest=rest)]
        else:
            names.append(name)
    return names


@once_per_job
def _is_teachers(name: str, job: ReadingJob) -> bool:
    return job.words.names["honorifics"].search(name) is not None


def _without_teachers(free: list[NameParts], needs_class: bool, job: ReadingJob) -> list[NameParts]:
    """Of `Maths - Mrs Holt`, only the subject counts. `Mrs Holt` may have to name the class."""
    names = []
    for name in free:
        if not _is_teachers(name.rest, job):
            names.append(name)
        elif subject := _subject_in(name.rest, job):
            names.append(NameParts(rest=subject))
        elif needs_class:
            names.append(name)
    return names


def _take_subject(
    free: list[NameParts], has_term: bool, source: TableSource, job: ReadingJob
) -> str:
    """A name with a known subject in it, or else one that is not needed for the term."""
    known = [name for name in free if _subject_in(name.rest, job)]
    known.sort(key=lambda name: not job.is_subject(name.rest))
    spare = [name for name in free if not _is_teachers(name.rest, job)]
    spare = [name for name in spare if name.rest not in job.words.names["tables"]]
    spare = spare if has_term or len(free) > 1 else []
    if not known and not spare:
        return ""
    name = free.pop(free.index((known or spare)[0]))
    if not job.is_subject(name.rest):
        job.problems.ask(source.file, "subject_in_path", name=name.rest)
    return name.rest


def _count_students(roles: Roles) -> int:
    who = [roles.values("student_id"), *(column.cells.values for column in roles.names)]
    return max(map(len, who))


def _take_class(free: list[NameParts], is_spare: bool, roles: Roles, job: ReadingJob) -> str:
    if free and (is_spare or len(free) > 1) and _count_students(roles) <= _LARGEST_CLASS:
        name = free.pop(0)
        free[:] = [other for other in free if squeeze(other.rest) != squeeze(name.rest)]
        # A small school lists all its classes in one file, perhaps under headings.
        if _count_students(roles) > _USUAL_CLASS or np.sum(np.diff(roles.rows) > 1) > 1:
            job.problems.ask(roles.file, "one_class", name=name.rest)
        return f"{name.year_group} {name.rest}".strip()
    fix = (
        "Name the column with `columns: {class: HEADER}`, or say how the files are named, "
        'as in `file_names: "<class> - <subject>"`.'
    )
    fix = roles.profile.advice.get("class", fix) if roles.profile else fix
    raise Refusal("nothing says which class these students are in", fix)


def _take_term(
    free: list[NameParts], names: list[NameParts], classes: list[str], job: ReadingJob
) -> str:
    """With no term words anywhere: a date, or the innermost name that means nothing else."""
    for name in names:
        if date := job.terms.find_date(name.text):
            return date.text
        if name in free and not (job.words.names["school"].search(name.rest) and len(free) > 1):
            free.remove(name)
            return name.rest if name.class_name else name.text
        # `year2` counts the years of a study, unless it is these classes' year group.
        is_bare_year = name.year_group and not (name.rest or name.class_name)
        if is_bare_year and set(map(year_of, classes)) != {plain_year(name.year_group)}:
            return name.text
    return ""


def _last_resort(roles: Roles, job: ReadingJob) -> str:
    """A file such as `marks.csv` is a term by itself. Files per class or subject share one."""
    path = roles.source.path
    stem = read_name(path.stem, job)
    is_part = stem.rest or stem.class_name or stem.year_group or roles.profile
    if not is_part:
        return path.stem
    folders = (read_name(folder, job) for folder in reversed(path.parts[:-1]))
    others = (name for name in folders if not (name.class_name or job.is_subject(name.rest)))
    return next((name.text for name in others), path.parts[0])
