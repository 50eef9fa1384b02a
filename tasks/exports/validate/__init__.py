"""Step 3: joins all tables and validates their names, order, scales, repeats and schools."""
