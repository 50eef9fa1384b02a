"""The first screen: the reader's questions, answered in plain sentences and real marks."""

from classlens.reports.findings.summary import first_screen, headlines

__all__ = ["first_screen", "headlines"]
