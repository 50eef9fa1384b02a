"""Charts as plain geometry, which a template turns into SVG and `png` into a picture."""
