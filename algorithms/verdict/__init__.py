"""Whether classes differ, which groups of them are real, and what sets each group apart."""
