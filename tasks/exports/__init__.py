"""Grade exports in, one table of marks out.

`formats` turns a file into sheets of text, and `read` takes them through three steps: `detect`
gives each table's `layout`, `apply` follows it, and `validate` holds the joined tables against
each other and the config. `oneroster` does the first two for linked tables.
"""

import lazy_loader

# The public names are in `__init__.pyi`. A run with nothing new lists files without loading pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
