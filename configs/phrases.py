"""The methods' fixed English phrases, which reports translate without importing an algorithm."""

from classlens.algorithms.registry import METHODS, REMARKS, RULES, VIEWS

__all__ = ["METHODS", "REMARKS", "RULES", "VIEWS"]
