"""Cuts a result down to what one school may see."""

from classlens.reports.results import Analysis, Results


def for_school(results: Results, school: str) -> Results:
    """Nothing of another school is left, so an analysis that pools schools is dropped whole."""
    analyses = tuple(each for each in results.analyses if _only_of(each, school))
    files = tuple(each for each in results.files if each.school == school)
    held = tuple(each for each in results.held if each.school == school)
    terms = {each.term for each in analyses} | {term for each in files for term in each.terms}
    names = {each.file for each in files} | {each.file for each in held}
    inputs = {name: digest for name, digest in results.provenance.inputs.items() if name in names}
    return results.model_copy(
        update={
            "analyses": analyses,
            "terms": tuple(term for term in results.terms if term in terms),
            "schools": (school,),
            "district": False,
            "files": files,
            "notes": tuple(note for note in results.notes if note.school in (None, school)),
            "held": held,
            "provenance": results.provenance.model_copy(update={"inputs": inputs}),
        }
    )


def _only_of(analysis: Analysis, school: str) -> bool:
    if analysis.school is not None:
        return analysis.school == school
    schools = {each.school for each in analysis.classes}
    return schools | {each.school for each in analysis.left_out} == {school}
