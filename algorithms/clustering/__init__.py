"""Clustering of any points, rows of flags or distances. Nothing here knows of schools."""
