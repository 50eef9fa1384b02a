"""From a table of marks to the saved result, one plain function per step."""
