"""The sections of a report. Each is a function from a cohort, or a result, to a `Section`."""
