"""Charts as plain geometry, which `svg` writes into a page and `png` turns into a picture."""
