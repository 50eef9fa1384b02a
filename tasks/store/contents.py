"""Everything that a stored run holds."""

from collections.abc import Iterator, Mapping, Sequence

from classlens.configs import Config
from classlens.reports.findings import headlines
from classlens.reports.render import render_files
from classlens.reports.results import Results
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.standardise import marks_table
from classlens.tasks.inputs import Inputs
from classlens.tasks.mail import newest_terms
from classlens.tasks.mail.completeness import GAP
from classlens.tasks.store.manifest import Manifest
from classlens.tasks.store.runs import MARKS_FILE
from classlens.tasks.store.tables import parquet, result_tables


def run_files(
    config: Config,
    inputs: Inputs,
    cohorts: Sequence[Cohort],
    results: Results,
    pages: Mapping[str, bytes] | None = None,
) -> Iterator[tuple[str, bytes]]:
    yield from pages.items() if pages else render_files(results, config.language)
    yield "results.json", results.model_dump_json().encode()
    yield MARKS_FILE, parquet(marks_table(inputs.reading, cohorts))
    yield from result_tables(results)
    yield "run.json", _manifest(config, inputs, results).model_dump_json(indent=1).encode()


def _manifest(config: Config, inputs: Inputs, results: Results) -> Manifest:
    failures = {
        label: method.reason
        for analysis in results.analyses
        for label, method in analysis.methods.items()
        if method.status == "failed"
    }
    return Manifest(
        created=results.provenance.created,
        fingerprint=inputs.hashes.whole,
        # The rules for rebalancing name students.
        config=config.model_dump(mode="json", by_alias=True, exclude={"rebalance"}),
        inputs=inputs.hashes.inputs,
        versions=results.provenance.versions,
        newest=newest_terms(results),
        findings=headlines(results, config.language),
        gaps=[note for note in results.notes if note.code == GAP],
        held_schools=sorted({file.school or "" for file in results.held}),
        held_faults=[fault.describe() for fault in inputs.reading.held_faults],
        failed_methods=[f"{label}: {reason}" for label, reason in failures.items()],
    )
