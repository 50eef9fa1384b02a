"""Makes classes alike in every subject while moving as few students as possible.

>>> plan = plan_moves(marks, classes, np.random.default_rng(0))  # doctest: +SKIP
>>> plan.placement(max_moves=50)  # doctest: +SKIP
"""

from classlens.algorithms.balance.measures import between_class_variance, class_moments
from classlens.algorithms.balance.plan import Plan, plan_moves, share_moves
from classlens.algorithms.balance.rules import Clash, Constraints, Rule

__all__ = [
    "Clash",
    "Constraints",
    "Plan",
    "Rule",
    "between_class_variance",
    "class_moments",
    "plan_moves",
    "share_moves",
]
