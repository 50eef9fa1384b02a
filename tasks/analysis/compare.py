"""Sets the terms side by side, and gathers everything into the saved result."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from classlens.algorithms.arrays import natural_order
from classlens.configs import Config
from classlens.reports.results import Analysis, HeadCount, Provenance, Results
from classlens.tasks.analysis.across_terms import follow_terms
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.findings import with_findings
from classlens.tasks.analysis.lineage import trace_classes
from classlens.tasks.analysis.method_history import follow_methods
from classlens.tasks.analysis.questions import answer_questions
from classlens.tasks.analysis.unused import unused_settings
from classlens.tasks.exports import Reading
from classlens.tasks.inputs import Inputs
from classlens.tasks.mail.completeness import find_gaps
from classlens.tasks.store.fingerprint import versions


def compare_terms(
    config: Config, inputs: Inputs, cohorts: Sequence[Cohort], analysed: Iterable[Analysis]
) -> Results:
    """`cohorts` are in time order, and `analysed` has an analysis of each, in any order."""
    reading = inputs.reading
    by_place = {(analysis.term, analysis.cohort): analysis for analysis in analysed}
    analyses = [by_place[cohort.place.term, cohort.place.name] for cohort in cohorts]
    analyses = follow_terms(cohorts, analyses, trace_classes(reading))
    analyses = follow_methods(analyses)
    analyses, findings = answer_questions(cohorts, analyses, config)
    schools = sorted(reading.marks["school"].unique(), key=natural_order)
    results = Results(
        findings=findings,
        analyses=analyses,
        terms=[term.name for term in reading.terms],
        schools=schools,
        head_counts=_head_counts(reading),
        district="school" in config.compare_within and (len(schools) > 1 or bool(reading.held)),
        invented=config.invented,
        files=reading.files,
        notes=(*find_gaps(reading), *unused_settings(config, reading, analyses), *reading.notes),
        held=reading.held,
        provenance=_provenance(config, inputs),
    )
    return with_findings(results, cohorts, config)


def _head_counts(reading: Reading) -> list[HeadCount]:
    year_group = ["term", "school", "year"]
    marked = reading.marks.loc[reading.marks["score"].notna(), [*year_group, "student"]]
    counts = marked.groupby(year_group, observed=True)["student"].nunique()
    return [
        HeadCount(term=term, school=school, year=year, students=students)
        for term, school, year, students in counts.reset_index().itertuples(index=False)
    ]


def _provenance(config: Config, inputs: Inputs) -> Provenance:
    now = datetime.now(UTC)
    return Provenance(
        run=f"{now:%Y%m%d-%H%M%S-%f}"[:-3],
        created=now.isoformat(timespec="seconds"),
        seed=config.seed,
        standardise=config.standardise,
        min_class_size=config.min_class_size,
        config_hash=inputs.hashes.config,
        inputs=inputs.hashes.inputs,
        versions=versions(),
    )
