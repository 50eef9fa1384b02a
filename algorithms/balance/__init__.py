"""Makes classes alike in every subject while moving as few students as possible.

`traits` says what alike means, `start` meets the constraints, `search` swaps students from there,
and `plan` keeps a placement for every number of moves.
"""

from classlens.algorithms.balance.measures import between_class_variance, class_moments
from classlens.algorithms.balance.plan import Plan, plan_moves, share_moves
from classlens.algorithms.balance.rules import Clash, Constraints, Rule, RuleKind, TooTangled

__all__ = [
    "Clash",
    "Constraints",
    "Plan",
    "Rule",
    "RuleKind",
    "TooTangled",
    "between_class_variance",
    "class_moments",
    "plan_moves",
    "share_moves",
]
