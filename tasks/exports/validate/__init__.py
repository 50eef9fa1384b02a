"""Step 3: joins all tables and validates them together. `tables` is the way in."""
