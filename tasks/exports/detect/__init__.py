"""Step 1: detects the layout of each table in a file. `layouts` is the way in."""
