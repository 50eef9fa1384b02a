"""Grade exports in, one table of marks out.

`formats` turns a file into sheets of text. `tables` finds each table in them, its students and
their marks; `oneroster` does the same for linked tables. `checks` joins all of these and tests
them against each other and the config. `read` runs the three in turn.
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
