"""These now live in `classlens.reports.answers`."""

from classlens.reports.answers import Answer, Point

__all__ = ["Answer", "Point"]
