"""Finds the files of others that would stop a run, before it has written anything."""

from collections.abc import Iterator
from pathlib import Path

from classlens.configs import Config
from classlens.tasks.mail.report_mail import saved_names
from classlens.tasks.store.files import names_under, refuse
from classlens.tasks.store.folders import saved_mail
from classlens.tasks.store.runs import check_output
from classlens.tasks.store.shown import has_others_among_schools, in_the_way_of_showing


def refuse_obstacles(config: Config) -> None:
    """`check_output`, and the same for each school's report and each saved message."""
    output = config.output
    check_output(output)
    # Only the exports tell those names, so they are read here only if there is something to hit.
    has_other_mail = set(names_under(output / "mail")) - saved_mail(output).checksums.keys()
    if has_other_mail or has_others_among_schools(output):
        refuse(_in_the_way_of_these_exports(config))


def _in_the_way_of_these_exports(config: Config) -> Iterator[Path]:
    # Imported late: a run with nothing new loads neither pandas nor the charts.
    from classlens.reports.render import METHODS_PAGE, PAGE, WORKBOOK, school_folder
    from classlens.tasks.exports import read_exports

    reading = read_exports(config, config.output)
    by_school = reading.marks.groupby("school", observed=True)["term"].max()
    newest_terms = {str(school): str(term) for school, term in by_school.items()}
    if "school" in config.compare_within and (len(newest_terms) > 1 or reading.held):
        folders = [school_folder(school) for school in newest_terms]
        pages = [
            f"{folder}/{name}" for folder in folders for name in (PAGE, METHODS_PAGE, WORKBOOK)
        ]
        yield from in_the_way_of_showing(config.output, pages)
    names = saved_names(config, reading.terms[-1].name, newest_terms)
    yield from saved_mail(config.output).in_the_way(names)
