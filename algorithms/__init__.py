"""Clustering methods, densities and indices: arrays in, frozen results out."""

import lazy_loader

# The public names are in `__init__.pyi`. The config reads `registry` and must not wait for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
