"""The output folder: stored runs, what they hold, and what is shown of the newest."""
