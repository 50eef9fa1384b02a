"""From a sheet of text to its students and their marks. `reader` is the way in."""
