"""Answers to the questions that a config must ask for."""

from classlens.reports.saved.base import Saved


class Questions(Saved):
    """One cohort's marking against the exam, gaps between students, and ability sets."""
