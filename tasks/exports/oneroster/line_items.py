"""Finds a OneRoster export's term grades among its line items, each with its class and term."""

from collections import Counter
from dataclasses import dataclass

from classlens.configs.vocabulary import squeeze
from classlens.tasks.exports.findings import Refusal, listed
from classlens.tasks.exports.job import Job
from classlens.tasks.exports.oneroster.files import EXPORT_AGAIN, Bundle, Record, read_table
from classlens.tasks.exports.scores import read_score
from classlens.tasks.exports.term_names import with_year


@dataclass(frozen=True)
class LineItem:
    """A line item that holds one class's term grades."""

    class_id: str
    term: str
    starts: str
    ends: str
    school: str
    class_name: str
    year: str
    subject: str
    #: The lowest and the highest possible score, if stated.
    ends_of_scale: tuple[float, float] | None


def term_grades(bundle: Bundle, file: str, job: Job) -> tuple[dict[str, LineItem], set[str]]:
    """The line items that are term grades, and the ids of those that are assignments."""
    sessions = ("gradingPeriodSourcedId", "academicSessionSourcedId")
    ends = ("resultValueMin", "resultValueMax")
    lines = read_table(bundle, "lineItems").records(
        "title", "classSourcedId", "categorySourcedId", *sessions, *ends
    )
    categories = read_table(bundle, "categories").records("title")
    for line in lines.values():
        line["session"] = line[sessions[0]] or line[sessions[1]]
        line["category"] = categories.get(line["categorySourcedId"], {}).get("title", "")
    chosen = _choose_lines(lines, job)
    titles = listed(line["title"] for line in chosen.values())
    job.findings.note(file, "line_items", titles=titles)
    classes, terms = _classes(bundle), _terms(bundle, job)
    items = {}
    for key, line in chosen.items():
        if line["classSourcedId"] not in classes or line["session"] not in terms:
            raise Refusal(
                f"line item {key} points at a class or a term that is not listed", EXPORT_AGAIN
            )
        worst, best = (read_score(line[end], None, job).value for end in ends)
        items[key] = LineItem(
            class_id=line["classSourcedId"],
            ends_of_scale=(worst, best) if worst < best else None,
            **classes[line["classSourcedId"]],
            **terms[line["session"]],
        )
    return items, lines.keys() - items.keys()


def _choose_lines(lines: dict[str, Record], job: Job) -> dict[str, Record]:
    stated = {squeeze(name): name for name in job.settings.columns.score}

    def is_term_grade(text: str) -> bool:
        if squeeze(text) in stated:
            job.findings.headers_met.add(stated[squeeze(text)])
            return True
        if stated:
            return "final_exam" in stated.values() and text in job.words.measures["final_exam"]
        return bool(job.words.measures["term_mark"].search(text))

    by_title, by_category = (
        {key: line for key, line in lines.items() if is_term_grade(line[field])}
        for field in ("title", "category")
    )
    chosen = by_title or by_category or lines
    seats = Counter((line["classSourcedId"], line["session"]) for line in chosen.values())
    if max(seats.values(), default=0) > 1:
        titles = listed(line["title"] for line in chosen.values())
        raise Refusal(
            "a class has several line items in one term, and none is plainly the term's grade",
            f"Say which to use with `columns: {{score: ...}}`, from: {titles}.",
        )
    return chosen


def _classes(bundle: Bundle) -> dict[str, Record]:
    schools = read_table(bundle, "orgs").records("name")
    courses = read_table(bundle, "courses").records("title")
    classes = read_table(bundle, "classes").records(
        "title", "grades", "courseSourcedId", "schoolSourcedId", "termSourcedIds"
    )
    seats = {
        key: (each["schoolSourcedId"], each["title"], each["termSourcedIds"])
        for key, each in classes.items()
    }
    namesakes = Counter(seats.values())
    return {
        key: {
            "school": schools.get(each["schoolSourcedId"], {}).get("name", each["schoolSourcedId"]),
            "class_name": each["title"] + (f" ({key})" if namesakes[seats[key]] > 1 else ""),
            "year": "" if "," in each["grades"] else each["grades"],
            "subject": courses[each["courseSourcedId"]]["title"],
        }
        for key, each in classes.items()
        if each["courseSourcedId"] in courses
    }


def _terms(bundle: Bundle, job: Job) -> dict[str, Record]:
    sessions = read_table(bundle, "academicSessions").records(
        "title", "type", "startDate", "endDate", "schoolYear"
    )
    terms = {}
    for key, session in sessions.items():
        # OneRoster names a school year by the calendar year that it ends in.
        last = session["schoolYear"]
        year = job.terms.find(f"{int(last) - 1}-{last}" if last.isdecimal() else last)
        name = with_year(job.terms.verbatim(session["title"]), year)
        terms[key] = {"term": name, "starts": session["startDate"], "ends": session["endDate"]}
    return terms
