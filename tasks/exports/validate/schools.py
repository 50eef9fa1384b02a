"""Says which school each table belongs to, and whom a faulty file holds back."""

from collections import defaultdict

from classlens.configs.faults import InputError
from classlens.reports.saved.reading import HeldFile
from classlens.tasks.exports.apply import Batch
from classlens.tasks.exports.detect.paths import match_patterns, read_path
from classlens.tasks.exports.formats.documents import Document
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.spelling import fold, squeeze

#: An id and a name.
_Student = tuple[str, str]


def name_schools(batches: list[Batch], unread: list[Document], job: ReadingJob) -> list[Batch]:
    """Fills in the school where a table does not state it, and records that of each unread file."""
    around = [batch.unexplained for batch in batches] + [_unexplained(own, job) for own in unread]
    shared = set.intersection(*map(set, around)) if around else set()
    # Each file's outermost name that not all files have.
    own_names = [next((name for name in names if name not in shared), "") for names in around]
    tables = list(zip(batches, own_names, strict=False))
    documents = list(zip(unread, own_names[len(batches) :], strict=True))
    stated: dict[str, set[str]] = defaultdict(set)
    for batch, name in tables:
        stated[squeeze(name)].update(filter(None, batch["school"].values))
    known = set().union(*stated.values())
    lost = {squeeze(name) for document, name in documents if name not in document.path.stem}
    are_schools = not job.settings.school and _are_schools(tables, lost, job)
    students = _students_by_school(batches) if known else {}

    def school_for(name: str, own: set[_Student]) -> str:
        """Another file's school only on evidence: the same folder, students or name."""
        in_folder = list(stated[squeeze(name)]) if name else []
        same = [school for school, others in students.items() if 2 * len(own & others) > len(own)]
        name = job.settings.school or name
        alike = [school for school in known if name and _is_called(school, name, job)]
        otherwise = name if job.settings.school or are_schools or known else ""
        return next((found[0] for found in (in_folder, same, alike) if len(found) == 1), otherwise)

    def with_school(batch: Batch, name: str) -> Batch:
        school, *others = [own for own in batch["school"].values if own] or [""]
        if others or not school:
            school = school_for(name, _students(batch, by_name=bool(name)) if known else set())
        if school not in (*known, job.settings.school) and (school or known):
            file = batch.source.file
            job.problems.ask(file, "school" if school else "no_school", name=school, file=file)
        return batch.with_field("school", batch["school"].map(lambda own: own or school))

    only = next(iter(known)) if len(known) == 1 and not are_schools else ""
    for document, name in documents:
        if not job.problems.schools.get(document.name):
            in_pattern = match_patterns(job.settings.file_names, document.path).get("school")
            school = in_pattern or only or school_for(name, set())
            job.problems.schools_named(document.name, [school])
    return [
        batch if all(batch["school"].values) else with_school(batch, name) for batch, name in tables
    ]


def hold_back(read: dict[str, set[str]], job: ReadingJob) -> list[HeldFile]:
    """In a district, a faulty file stops only its own school. Anywhere else it stops the run.

    `read` has the schools of each file that gave any rows.
    """
    stop = InputError(job.problems.all_faults())
    spelled = {squeeze(school): school for schools in read.values() for school in schools}
    # Where exports hold many schools each, one that cannot be read will too.
    files_are_shared = any(len(schools) > 1 for schools in read.values())
    held = []
    for file, faults in job.problems.faults.items():
        if file is None:
            raise stop
        schools = read.get(file) or job.problems.schools.get(file, set())
        if len(schools) > 1 or (not schools and files_are_shared):
            raise stop
        school = next((spelled.get(squeeze(school), school) for school in schools), None)
        held.append(HeldFile(file=file, school=school, faults=len(faults)))
    withheld = {file.school for file in held if file.school}
    sound = set(spelled.values()) - withheld
    is_district = len(sound | withheld) > 1 and "school" in job.settings.compare_within
    if held and not (is_district and sound):
        raise stop
    return held


def _is_called(school: str, name: str, job: ReadingJob) -> bool:
    """The config may say `Riverside` for what a title calls Riverside High School."""
    if job.settings.school:
        return set(fold(name).split()) <= set(fold(school).split())
    return squeeze(name) == squeeze(school)


def _students(batch: Batch, by_name: bool) -> set[_Student]:
    """Two schools may give out the same ids, but not to the same names."""
    people = batch["student_id"].pair(batch["name"]).values
    return {(own_id, name) for own_id, name in people if name or (own_id and not by_name)}


def _students_by_school(batches: list[Batch]) -> dict[str, set[_Student]]:
    students: dict[str, set[_Student]] = defaultdict(set)
    if any("" in batch["school"].values for batch in batches):
        for batch in batches:
            seats = batch["school"].pair(batch["student_id"].pair(batch["name"]))
            for school, student in seats.values:
                students[school].add(student)
    return {school: own for school, own in students.items() if school}


def _unexplained(document: Document, job: ReadingJob) -> tuple[str, ...]:
    rests = (name.rest for name in reversed(read_path(document.path, job)))
    return tuple(rest for rest in rests if rest and not job.is_subject(rest))


def _are_schools(tables: list[tuple[Batch, str]], lost: set[str], job: ReadingJob) -> bool:
    """Two names are schools if both have marks for one subject in one term.

    So are two that have no student in common. That rules out `sciences.csv` beside
    `languages.csv`, and a new name for each term's export.
    `lost` has the names of folders whose files could not be read.
    """
    names_by_topic, classes = defaultdict(set), defaultdict(set)
    for batch, name in tables:
        for term, subject in batch["term"].pair(batch["subject"]).values if name else ():
            names_by_topic[job.terms.identity(term), job.subject_key(subject)].add(squeeze(name))
            classes[squeeze(name)].update(batch["class"].values)
    if any(len(rivals) > 1 for rivals in names_by_topic.values()) or _share_nobody(tables):
        # A file with one class, which no other file has, is more likely a teacher's.
        one_class_each = all(len(own) == 1 for own in classes.values())
        return not (one_class_each and len(set().union(*classes.values())) == len(classes))
    # Of two schools, one may have sent nothing that can be read.
    return len(classes) == 1 and bool(lost - classes.keys())


def _share_nobody(tables: list[tuple[Batch, str]]) -> bool:
    students: dict[str, set[_Student]] = defaultdict(set)
    for batch, name in tables:
        if name:
            students[squeeze(name)] |= _students(batch, by_name=False)
    everyone = set().union(*students.values())
    return len(students) > 1 and 0 < 0.9 * sum(map(len, students.values())) < len(everyone)
