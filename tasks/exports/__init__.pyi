from .describe import describe_reading, marks_csv, spreadsheet_text
from .draft import Draft, draft_config
from .files import find_exports
from .formats.documents import Document, read_sheets
from .problems import Refusal
from .read import read_exports
from .result import Reading, Term

__all__ = [
    "Document",
    "Draft",
    "Reading",
    "Refusal",
    "Term",
    "describe_reading",
    "draft_config",
    "find_exports",
    "marks_csv",
    "read_exports",
    "read_sheets",
    "spreadsheet_text",
]
