"""Says which school each table belongs to, and whom a faulty file holds back."""

from collections import defaultdict
from dataclasses import replace

from classlens.configs.faults import InputError
from classlens.configs.vocabulary import squeeze
from classlens.reports.saved.reading import HeldFile, quoted
from classlens.tasks.exports.batch import Batch
from classlens.tasks.exports.cells import Cells
from classlens.tasks.exports.formats.documents import Document
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.tables.paths import match_patterns, read_path


def name_schools(batches: list[Batch], unread: list[Document], job: Job) -> list[Batch]:
    """Fills in the school where a table does not state it, and tells the findings each file's."""
    unread_names = {document.name: _unexplained(document, job) for document in unread}
    everyone = [*(batch.unexplained for batch in batches), *unread_names.values()]
    shared = set.intersection(*map(set, everyone)) if everyone else set()

    def own_name(names: tuple[str, ...]) -> str:
        return next((name for name in names if name not in shared), "")

    candidates = [own_name(batch.unexplained) for batch in batches]
    stated: dict[str, set[str]] = defaultdict(set)
    for batch, name in zip(batches, candidates, strict=True):
        stated[squeeze(name)].update(filter(None, batch["school"].values))
    all_stated = {squeeze(school): school for schools in stated.values() for school in schools}
    by_default = all_stated.popitem()[1] if len(all_stated) == 1 else job.settings.school or ""
    lost = {
        squeeze(own_name(unread_names[each.name]))
        for each in unread
        if own_name(unread_names[each.name]) not in each.path.stem
    }
    are_schools = not job.settings.school and _are_schools(batches, candidates, lost, job)

    def school_for(name: str) -> str:
        if name and len(stated[squeeze(name)]) == 1:
            return next(iter(stated[squeeze(name)]))
        return name if name and are_schools else by_default

    named = []
    for batch, name in zip(batches, candidates, strict=True):
        own = batch["school"]
        schools = own.where(own.test(bool), Cells.repeat(school_for(name), len(own)))
        if are_schools and name in schools.values and "" in own.values:
            question = (
                f"Is {quoted(name)} a school? The name of a file or folder is read as one. If all "
                "the files are one school's, add `school: NAME`."
            )
            job.findings.ask(batch.source.file, f"school {name}", question)
        named.append(replace(batch, fields=batch.fields | {"school": schools}))
    for document in unread:
        if not job.findings.schools.get(document.name):
            pattern = match_patterns(job.settings.file_names, document.path)
            school = pattern.get("school") or school_for(own_name(unread_names[document.name]))
            job.findings.schools_named(document.name, [school])
    return named


def hold_back(read: dict[str, set[str]], job: Job) -> list[HeldFile]:
    """In a district, a faulty file stops only its own school. Anywhere else it stops the run.

    `read` has the schools of each file that gave any rows.
    """
    stop = InputError(job.findings.all_faults())
    spelled = {squeeze(school): school for schools in read.values() for school in schools}
    # Where exports hold many schools each, one that cannot be read will too.
    files_are_shared = any(len(schools) > 1 for schools in read.values())
    held = []
    for file, faults in job.findings.faults.items():
        if file is None:
            raise stop
        schools = read.get(file) or job.findings.schools.get(file, set())
        if len(schools) > 1 or (not schools and files_are_shared):
            raise stop
        school = next((spelled.get(squeeze(school), school) for school in schools), None)
        held.append(HeldFile(file=file, school=school, faults=len(faults)))
    withheld = {each.school for each in held if each.school}
    sound = set(spelled.values()) - withheld
    is_district = len(sound | withheld) > 1 and "school" in job.settings.compare_within
    if held and not (is_district and sound):
        raise stop
    return held


def _unexplained(document: Document, job: Job) -> tuple[str, ...]:
    rests = (name.rest for name in reversed(read_path(document.path, job)))
    return tuple(rest for rest in rests if rest and not job.is_subject(rest))


def _are_schools(batches: list[Batch], names: list[str], lost: set[str], job: Job) -> bool:
    """Two names are schools if both have marks for one subject in one term.

    That rules out `sciences.csv` beside `languages.csv`, and a new name for each term's export.
    `lost` has the names of folders whose files could not be read.
    """
    names_by_topic, classes = defaultdict(set), defaultdict(set)
    for batch, name in zip(batches, map(squeeze, names), strict=True):
        for term, subject in batch["term"].pair(batch["subject"]).values if name else ():
            names_by_topic[job.terms.identity(term), job.subject_key(subject)].add(name)
            classes[name].update(batch["class"].values)
    if any(len(rivals) > 1 for rivals in names_by_topic.values()):
        # A file with one class, which no other file has, is more likely a teacher's.
        one_class_each = all(len(own) == 1 for own in classes.values())
        return not (one_class_each and len(set().union(*classes.values())) == len(classes))
    # Of two schools, one may have sent nothing that can be read.
    return len(classes) == 1 and bool(lost - classes.keys())
