"""Marking against the exam, gaps between groups of students, and ability sets."""
