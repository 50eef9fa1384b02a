"""The charts of the first screen's findings, and the findings that it had no room for."""

from classlens.reports.charts.findings import finding_chart
from classlens.reports.charts.palette import ACCENT, FAINT, INK
from classlens.reports.findings import leading_findings, word_finding
from classlens.reports.findings.summary import FINDINGS_ANCHOR
from classlens.reports.language import Words
from classlens.reports.results import Results
from classlens.reports.sections.section import Key, Section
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
    charts = [finding_chart(finding, cohorts) for finding in leading_findings(results)]
    drawings = [chart for chart in charts if chart][:_MOST_CHARTS]
    if not drawings:
        return None
    keys = [
        Key(words.say("The class named"), ACCENT, 2.5),
        Key(words.say("All classes"), INK, 2.5),
        Key(words.say("Another class"), FAINT, 1),
    ]
    colours = {line.colour for drawing in drawings for line in drawing.lines if line.width != 1}
    colours |= {dot.colour for drawing in drawings for dot in drawing.dots}
    return Section(
        "findings-charts",
        words.say("The findings in charts"),
        drawings=drawings,
        legend=[key for key in keys if key.colour in colours],
    )
