"""Each file format, turned into sheets of text."""
