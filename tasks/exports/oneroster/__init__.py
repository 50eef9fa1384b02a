"""OneRoster 1.1 and 1.2, the one layout whose tables must be joined."""
