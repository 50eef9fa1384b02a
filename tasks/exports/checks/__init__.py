"""What needs all tables at once: names, order, scales, repeats, schools and counts."""
