"""The config model and its loader, with example configs and export vocabularies."""
