"""Clustering methods, densities and indices: arrays in, frozen results out."""
