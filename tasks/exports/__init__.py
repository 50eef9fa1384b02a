"""Grade exports in, one table of marks out."""

from classlens.tasks.export_files import find_exports
from classlens.tasks.exports.read import read_exports
from classlens.tasks.exports.result import Reading, Term

__all__ = ["Reading", "Term", "find_exports", "read_exports"]
