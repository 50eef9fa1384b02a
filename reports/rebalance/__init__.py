"""A proposal for new classes, as a before-and-after report and as class lists."""
