from .describe import describe_questions, describe_reading, marks_csv
from .draft import Draft, draft_config
from .files import find_exports
from .read import read_exports
from .result import Question, Reading, Term

__all__ = [
    "Draft",
    "Question",
    "Reading",
    "Term",
    "describe_questions",
    "describe_reading",
    "draft_config",
    "find_exports",
    "marks_csv",
    "read_exports",
]
