"""The charts of the first screen's findings, and the findings that it had no room for."""

from collections.abc import Sequence
from dataclasses import replace

from classlens.reports.charts.averages import averages_by_term, dots_chart, trend_chart
from classlens.reports.charts.curves import spread_chart
from classlens.reports.charts.drawing import Drawing
from classlens.reports.charts.palette import ACCENT, FAINT, INK
from classlens.reports.findings import leading_findings, word_finding
from classlens.reports.findings.claims import class_named, cohort_of, quoted_subjects, who_of
from classlens.reports.findings.summary import FINDINGS_ANCHOR
from classlens.reports.language import Words
from classlens.reports.results import Results
from classlens.reports.saved.progress import Finding
from classlens.reports.sections.section import LegendEntry, Section
from classlens.reports.view import CohortView

#: Two rows of three.
_MOST_CHARTS = 6


def more_findings_section(
    results: Results, cohorts: list[CohortView], words: Words
) -> Section | None:
    rest = results.findings[len(leading_findings(results)) :]
    if not (rest and cohorts):
        return None
    points = [word_finding(finding, cohorts) for finding in rest]
    return Section(FINDINGS_ANCHOR, words.say("More findings"), points=points)


def charts_section(results: Results, cohorts: list[CohortView], words: Words) -> Section | None:
    drawings = leading_charts(results, cohorts)
    if not drawings:
        return None
    title = words.say("The findings in charts")
    return Section("findings-charts", title, drawings=drawings, legend=legend_of(drawings, words))


def leading_charts(results: Results, cohorts: list[CohortView]) -> list[Drawing]:
    charts = [finding_chart(finding, cohorts) for finding in leading_findings(results)]
    return [chart for chart in charts if chart][:_MOST_CHARTS]


def legend_of(drawings: Sequence[Drawing], words: Words) -> list[LegendEntry]:
    keys = [
        LegendEntry(words.say("The class named"), ACCENT, 2.5),
        LegendEntry(words.say("All classes"), INK, 2.5),
        LegendEntry(words.say("Another class"), FAINT, 1),
    ]
    colours = {line.colour for drawing in drawings for line in drawing.lines if line.width != 1}
    colours |= {dot.colour for drawing in drawings for dot in drawing.dots}
    return [key for key in keys if key.colour in colours]


def finding_chart(finding: Finding, cohorts: Sequence[CohortView]) -> Drawing | None:
    """Its class is drawn in the accent colour. None where a class's marks cannot show it."""
    cohort = cohort_of(finding, cohorts)
    if cohort is None or finding.kind in ("marking", "gap"):
        return None
    subjects = quoted_subjects(finding, cohort)
    if not subjects:
        return None
    result, subject = cohort.class_of(finding), cohort.subjects[subjects[0]]
    if finding.kind in ("halves", "support"):
        drawing = spread_chart(cohort, subject, result, pass_mark=finding.kind == "support")
    elif result is None:
        drawing = trend_chart(cohort, subject)
    elif finding.kind == "progress" and len(averages_by_term(cohort, result, subject.name)) > 1:
        drawing = trend_chart(cohort, subject, result)
    else:
        drawing = dots_chart(cohort, subject, result)
    named = class_named(finding, cohort)
    title = f"{who_of(cohort, named, cohorts)} · {subject.name}"
    return replace(drawing, title=title, links=cohort.links([named] if named else []))
