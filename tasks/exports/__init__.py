"""Grade exports in, one table of marks out.

`formats` turns a file into sheets of text. `tables` detects each table's `layout`, and `apply`
follows it; `oneroster` does both for linked tables. `checks` joins the tables and validates them
against each other and the config. `read` runs these in turn.
"""

import lazy_loader

# The public names are in `__init__.pyi`. A run with nothing new lists files without loading pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
