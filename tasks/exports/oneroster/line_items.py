"""Finds a OneRoster export's term grades among its line items, each with its class and term."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.job import ReadingJob
from classlens.tasks.exports.oneroster.files import EXPORT_AGAIN, Bundle, RosterRow, read_table
from classlens.tasks.exports.problems import Refusal, listed
from classlens.tasks.exports.scores import read_score
from classlens.tasks.exports.term_names import with_year
from classlens.tasks.spelling import squeeze

_RESULTS = ("score", "grade", "overall")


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


def term_grades(bundle: Bundle, file: str, job: ReadingJob) -> tuple[dict[str, LineItem], set[str]]:
    """The line items that are term grades, and the ids of those that are assignments."""
    sessions = ("gradingPeriodSourcedId", "academicSessionSourcedId")
    ends = ("resultValueMin", "resultValueMax")
    lines = read_table(bundle, "lineItems", job).records(
        "title", "classSourcedId", "categorySourcedId", *sessions, *ends
    )
    categories = read_table(bundle, "categories", job).records("title")
    for line in lines.values():
        line["session"] = line[sessions[0]] or line[sessions[1]]
        line["category"] = categories.get(line["categorySourcedId"], {}).get("title", "")
    classes, terms = _classes(bundle, job), _terms(bundle, job)
    chosen = _choose_lines(lines, classes, file, job)
    titles = listed(line["title"] for line in chosen.values())
    job.problems.layouts[file] = ("System: OneRoster (by its files)", f"Marks: line item {titles}")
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


def _choose_lines(
    lines: dict[str, RosterRow], classes: dict[str, RosterRow], file: str, job: ReadingJob
) -> dict[str, RosterRow]:
    """One for each class and term. Titles are free text, so each class's are looked at apart."""
    by_seat: dict[tuple[str, str], dict[str, RosterRow]] = defaultdict(dict)
    for key, line in lines.items():
        by_seat[line["classSourcedId"], line["session"]][key] = line
    chosen: dict[str, RosterRow] = {}
    lacking = []
    for (class_id, _), own in by_seat.items():
        by_title, by_category = (
            {key: line for key, line in own.items() if _is_term_grade(line[field], job)}
            for field in ("title", "category")
        )
        best = by_title or by_category or _the_only_one(own, file, job)
        if len(best) > 1:
            raise _no_term_grade("a class has several line items that could be", best)
        chosen |= best
        if not best:
            lacking.append(classes.get(class_id, {}).get("class_name", class_id))
    if not chosen:
        raise _no_term_grade("no line item is plainly", lines)
    if lacking:
        titles = listed(quoted(line["title"]) for line in chosen.values())
        job.problems.ask(file, "no_line_item", classes=listed(lacking), titles=titles)
    return chosen


def _is_term_grade(title: str, job: ReadingJob) -> bool:
    stated = job.settings.columns.score
    if met := [name for name in stated if squeeze(name) == squeeze(title)]:
        job.problems.headers_met.update(met)
        return True
    if stated:
        return "final_exam" in stated and title in job.words.measures["final_exam"]
    # `S1 Grade` or `Quarter 2 mark`.
    term = job.terms.find(title)
    is_named_by_term = term.unit and any(term.rest in job.words.measures[kind] for kind in _RESULTS)
    return bool(is_named_by_term or job.words.measures["term_mark"].search(title))


def _the_only_one(lines: dict[str, RosterRow], file: str, job: ReadingJob) -> dict[str, RosterRow]:
    """A class's single line item, unless it is a piece of work."""
    title, *others = (line["title"] for line in lines.values())
    if others or job.settings.columns.score or title in job.words.measures["assignment"]:
        return {}
    if not any(title in job.words.measures[kind] for kind in _RESULTS):
        job.problems.ask(file, "marks_in_line_item", title=title)
    return lines


def _no_term_grade(start: str, lines: dict[str, RosterRow]) -> Refusal:
    return Refusal(
        f"{start} the term's grade",
        "Export it again once the term's grades are in, or say which to use with "
        f"`columns: {{score: ...}}`, from: {listed(line['title'] for line in lines.values())}.",
    )


def _classes(bundle: Bundle, job: ReadingJob) -> dict[str, RosterRow]:
    schools = read_table(bundle, "orgs", job).records("name")
    courses = read_table(bundle, "courses", job).records("title")
    classes = read_table(bundle, "classes", job).records(
        "title", "grades", "courseSourcedId", "schoolSourcedId", "termSourcedIds"
    )
    seats = {
        key: (entry["schoolSourcedId"], entry["title"], entry["termSourcedIds"])
        for key, entry in classes.items()
    }
    namesakes = Counter(seats.values())
    return {
        key: {
            "school": schools.get(entry["schoolSourcedId"], {}).get(
                "name", entry["schoolSourcedId"]
            ),
            "class_name": entry["title"] + (f" ({key})" if namesakes[seats[key]] > 1 else ""),
            "year": "" if "," in entry["grades"] else entry["grades"],
            "subject": courses[entry["courseSourcedId"]]["title"],
        }
        for key, entry in classes.items()
        if entry["courseSourcedId"] in courses
    }


def _terms(bundle: Bundle, job: ReadingJob) -> dict[str, RosterRow]:
    sessions = read_table(bundle, "academicSessions", job).records(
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
