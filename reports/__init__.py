"""The saved result, and the report, workbook and email that show it."""
