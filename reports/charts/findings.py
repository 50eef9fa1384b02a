"""The chart that shows a finding, for the page and the email."""

from collections.abc import Sequence
from dataclasses import replace

from classlens.reports.charts.averages import averages_by_term, dots_chart, trend_chart
from classlens.reports.charts.curves import spread_chart
from classlens.reports.charts.drawing import Drawing
from classlens.reports.findings.claims import cohort_of, quoted_subjects, who_of
from classlens.reports.saved.progress import Finding
from classlens.reports.view import CohortView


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
        drawing = spread_chart(cohort, subject, result)
    elif result is None:
        drawing = trend_chart(cohort, subject)
    elif finding.kind == "progress" and len(averages_by_term(cohort, result, subject.name)) > 1:
        drawing = trend_chart(cohort, subject, result)
    else:
        drawing = dots_chart(cohort, subject, result)
    return replace(drawing, title=f"{who_of(cohort, result, cohorts)} · {subject.name}")
