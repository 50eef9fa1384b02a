"""Detects the layout of each table in a file. `detect` is the way in."""
