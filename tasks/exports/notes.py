"""Everything that reading may have to tell, by code."""

from classlens.reports.saved.base import N_, Note

#: How the marks were worked out. These name no file, sheet, column or cell.
_FOR_RECIPIENTS = {
    "circular_22": N_(
        "Each mark is the Circular 22 average: regular marks count once, the midterm twice and "
        "the final exam three times."
    ),
    "percent_of_points": N_(
        "Each mark is the points earned as a percentage of those possible in marked work."
    ),
    "letters": N_("Letter grades count as: {table}."),
    "tendencies": N_("A plus or minus counts as 0.3: 2+ is 1.7, and 2- is 2.3."),
    "copied_classes": N_(
        "In {term}, these classes have the same marks, row for row, and look copied: {classes}."
    ),
    "dropped_marks": N_("Faulty marks were left out ({count})."),
}
_FOR_THE_OPERATOR = {
    "passed_over": N_("Passed over, as they are not grade exports: {files}."),
    "hidden_sheet": N_("Sheet {sheet} is hidden and was left out."),
    "empty_sheet": N_("Sheet {sheet} holds no marks."),
    "unread_sheet": N_("In {file}, no students' marks were found in sheet {sheet}."),
    "stray_rows": N_(
        "In {file}, these rows hold numbers but no student, and were left out: {rows}."
    ),
    "not_subjects": N_("Left out as not subjects: {names}."),
    "pass_fail": N_("Left out as pass/fail subjects: {names}."),
    "repeated_sheet": N_("Sheet {sheet} only repeats other sheets, and was left out."),
    "hidden_cells": N_("There are hidden rows or columns. They were read like the others."),
    "summary_rows": N_("Left out as rows that sum up a class: {rows}."),
    "not_students": N_(
        "In {file}, rows were left out as leavers or staff ({count}), since {column} says: "
        "{statuses}."
    ),
    "classes_as_dates": N_(
        "In {file}, the class names in column {column} had been turned into dates. They were "
        "read as {classes}. Format that column as Text to keep them as typed."
    ),
    "two_sections": N_("A student who is listed in {classes} is counted once, in {counted}."),
    "no_class": N_("Rows with no class were left out: {names}."),
    "no_term": N_("Rows with no term were left out: {names}."),
    "no_subject": N_("Rows with no subject were left out: {names}."),
    "overlapping_terms": N_("Left out because it sums up or overlaps other terms: {names}."),
    "unlisted_terms": N_("Not in the config's terms: {names}."),
    "unlisted_subjects": N_("Not in the config's subjects: {names}."),
    "dropped_cells": N_(
        "In {file}, faulty marks were left out ({count}), in these cells: {cells}."
    ),
    "empty_subjects": N_("In {file}, these subjects have no marks and were left out: {subjects}."),
    "roll_numbers": N_(
        "Ids start again in each class, so students are not followed beyond {names}."
    ),
    "no_ids": N_("Students without an id are not followed beyond {names}."),
    "repeated_rows": N_("Repeated rows were counted once: {names}."),
    "two_classes": N_(
        "In {term}, some students ({count}) are listed in more than one of: {classes}."
    ),
    "small_classes": N_(
        "In {terms}, these classes have marks for fewer than {size} students, too few to show: "
        "{classes}."
    ),
    "electives": N_("In {terms}, only some classes of a year have marks in: {subjects}."),
}


def new_note(code: str, values: dict[str, str | int], school: str | None, warning: bool) -> Note:
    return Note(
        code=code,
        message=_FOR_RECIPIENTS.get(code) or _FOR_THE_OPERATOR[code],
        values=values,
        school=school,
        warning=warning,
        for_recipients=code in _FOR_RECIPIENTS,
    )
