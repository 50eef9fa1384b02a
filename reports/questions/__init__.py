"""Marking, gaps between students and ability sets, as sections, sheets and sentences."""
