"""Prefect tasks, and the plain code behind them that touches files and mail."""
