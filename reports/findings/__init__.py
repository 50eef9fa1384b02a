"""What the analysis found, in plain sentences and real marks. Nothing is decided here."""

from classlens.reports.findings.claims import word_finding
from classlens.reports.findings.summary import first_screen, headlines, leading_findings

__all__ = ["first_screen", "headlines", "leading_findings", "word_finding"]
