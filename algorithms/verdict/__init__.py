"""Which groups of classes are real, and what really changed between terms."""
