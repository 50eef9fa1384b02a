"""Grade exports in, one table of marks out.

`formats` turns a file into sheets of text. `tables` finds each table in them, its students and
their marks; `oneroster` does the same for linked tables. `checks` joins all of these and tests
them against each other and the config. `read` runs the three in turn.
"""

import lazy_loader

# The public names are in `__init__.pyi`. A run with nothing new lists files without loading pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
