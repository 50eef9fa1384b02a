from .describe import describe_reading, marks_csv
from .draft import Draft, draft_config
from .files import find_exports
from .read import read_exports
from .result import Reading, Term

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
