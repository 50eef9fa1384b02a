"""Is the newest term plainly unfinished or wrong? Its mail is then held: none can be recalled.

Every rule leaves room for what ordinary terms bring: leavers, absences, electives, a subject that
ends, new classes, a weak class and a hard paper. docs/email.md lists the rules.
"""

from classlens.reports.saved.base import N_, Note
from classlens.tasks.exports import Reading
from classlens.tasks.mail.completeness.gaps import GAP, gap_note
from classlens.tasks.mail.completeness.missing_marks import missing_exports, missing_marks
from classlens.tasks.mail.completeness.missing_students import missing_students
from classlens.tasks.mail.completeness.other_scales import other_scales
from classlens.tasks.mail.completeness.wrong_marks import wrong_marks
from classlens.tasks.mail.marksheet import marksheets, previous_term

__all__ = ["GAP", "find_gaps"]

_NO_SCHOOL = N_("{term} looks incomplete: this school has no marks.")
_ONE_CLASS = N_("{term} looks incomplete: it has only one class.")


def find_gaps(reading: Reading) -> tuple[Note, ...]:
    """Why each school's newest term should not be mailed yet."""
    terms = [term.name for term in reading.terms]
    school_years = {term.name: term.school_year for term in reading.terms}
    is_one_school_and_term = len(terms) == len(reading.marks["school"].cat.categories) == 1
    gaps = []
    for *earlier, sheet in marksheets(reading.marks):
        previous = previous_term(earlier[-1], sheet, school_years) if earlier else None
        # A school that is further behind has closed, or has left the district.
        if len(terms) > 1 and sheet.term == terms[-2]:
            gaps.append(gap_note(_NO_SCHOOL, sheet, term=terms[-1]))
        if is_one_school_and_term and len(sheet.class_names) == 1:
            gaps.append(gap_note(_ONE_CLASS, sheet))
        gaps += missing_students(sheet, previous)
        gaps += missing_marks(sheet, previous, reading)
        if previous:
            gaps += missing_exports(sheet, previous, reading)
        gaps += other_scales(sheet, previous, reading)
        gaps += wrong_marks(sheet, previous, reading)
    return tuple(gaps)
