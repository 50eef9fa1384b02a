"""Every method's groups: their page, their sheets, and their one table in the main report."""
