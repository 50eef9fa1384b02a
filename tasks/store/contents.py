"""Everything that a stored run holds."""

from collections.abc import Iterator, Mapping, Sequence

from classlens.configs import Config
from classlens.reports.findings import headlines
from classlens.reports.privacy import RecipientsCopy
from classlens.reports.results import Results
from classlens.tasks.analysis.cohorts import Cohort
from classlens.tasks.analysis.standardise import marks_table
from classlens.tasks.exports import describe_reading
from classlens.tasks.inputs import Inputs
from classlens.tasks.mail.completeness import GAP
from classlens.tasks.mail.signatures import sign_terms
from classlens.tasks.store.manifest import TERMS_FILE, Manifest, RunTerms
from classlens.tasks.store.runs import MARKS_FILE
from classlens.tasks.store.tables import parquet, result_tables


def run_files(
    config: Config,
    inputs: Inputs,
    cohorts: Sequence[Cohort],
    results: Results,
    shown: RecipientsCopy,
    pages: Mapping[str, bytes],
) -> Iterator[tuple[str, bytes]]:
    yield from pages.items()
    yield "results.json", results.model_dump_json().encode()
    yield MARKS_FILE, parquet(marks_table(inputs.reading, cohorts))
    yield from result_tables(results)
    yield "reading.txt", f"{describe_reading(inputs.reading)}\n".encode()
    terms = RunTerms(terms=sign_terms(inputs.reading, results, config.folder))
    yield TERMS_FILE, terms.model_dump_json().encode()
    manifest = _manifest(config, inputs, results, terms, headlines(shown, config.language))
    yield "run.json", manifest.model_dump_json(indent=1).encode()


def _manifest(
    config: Config, inputs: Inputs, results: Results, terms: RunTerms, findings: list[str]
) -> Manifest:
    failures = {
        label: method.reason
        for analysis in results.analyses
        for label, method in analysis.methods.items()
        if method.status == "failed"
    }
    newest: dict[str, str] = {}
    for signature in terms.terms:
        newest.pop(signature.school, None)
        newest[signature.school] = signature.term
    return Manifest(
        created=results.provenance.created,
        fingerprint=inputs.hashes.whole,
        # The rules for rebalancing name students.
        config=config.model_dump(mode="json", by_alias=True, exclude={"rebalance"}),
        inputs=inputs.hashes.inputs,
        versions=results.provenance.versions,
        newest=newest,
        findings=findings,
        gaps=[note for note in results.notes if note.code == GAP],
        held_schools=sorted({file.school or "" for file in results.held}),
        held_faults=[fault.describe() for fault in inputs.reading.held_faults],
        failed_methods=[f"{label}: {reason}" for label, reason in failures.items()],
        questions=inputs.reading.questions,
        warnings=[
            f"{note.school}: {note}" if note.school and results.district else str(note)
            for note in results.notes
            if note.warning and not note.for_recipients
        ],
    )
