"""Grade exports in, one table of marks out.

A file becomes sheets of text (`documents`), in which `tables` finds each table, its students and
their marks. `read` then joins all tables and checks them against each other and the config.
"""

from classlens.tasks.export_files import find_exports
from classlens.tasks.exports.describe import describe_reading, marks_csv
from classlens.tasks.exports.draft import Draft, draft_config
from classlens.tasks.exports.read import read_exports
from classlens.tasks.exports.result import Reading, Term

__all__ = [
    "Draft",
    "Reading",
    "Term",
    "describe_reading",
    "draft_config",
    "find_exports",
    "marks_csv",
    "read_exports",
]
