"""The warnings about the input that belong on the first screen."""

from classlens.reports.language import Words
from classlens.reports.results import Results
from classlens.reports.saved.base import Note
from classlens.reports.saved.reading import HeldFile
from classlens.reports.view import school_name

MOST_WARNINGS = 5
#: The findings say these in their own words, so they are left to the table of notes.
_TOLD_BY_THE_FINDINGS = {
    "In {terms}, these classes have marks for fewer than {size} students, too few to show: "
    "{classes}.",
    "In {terms}, only some classes of a year have marks in: {subjects}.",
}


def warnings_of(results: Results, words: Words) -> list[str]:
    """Held files first, and warnings about earlier terms last."""
    notes = [(note.school, note) for note in results.notes]
    notes += [(file.school, note) for file in results.files for note in file.notes]
    texts = [_held_back(held, words) for held in results.held]
    has_several_schools = results.district or len(results.schools) > 1
    for school, note in sorted(notes, key=lambda pair: _is_old(pair[1], results.terms)):
        if note.warning and note.message not in _TOLD_BY_THE_FINDINGS:
            prefix = f"{school_name(school, words)}: " if school and has_several_schools else ""
            texts.append(prefix + words.note(note))
    texts = list(dict.fromkeys(texts))
    if len(texts) > MOST_WARNINGS + 1:
        rest = words.number(len(texts) - MOST_WARNINGS)
        texts[MOST_WARNINGS:] = [
            words.say("{count} more warnings are listed at the end of the report.", count=rest)
        ]
    return texts


def _held_back(held: HeldFile, words: Words) -> str:
    school = school_name(held.school, words) if held.school else words.say("its school")
    return words.say(
        "{file} has faults and was held back, so {school} has no report.",
        file=held.file,
        school=school,
    )


def _is_old(note: Note, terms: tuple[str, ...]) -> bool:
    named = str(note.values.get("terms") or note.values.get("term") or "")
    return bool(named and terms and terms[-1] not in named)
