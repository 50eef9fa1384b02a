"""The parts of the saved result. `reports/results.py` puts them together."""
