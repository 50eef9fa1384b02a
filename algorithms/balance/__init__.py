"""Makes classes alike in every subject while moving as few students as possible.

`traits` says what alike means, `start` meets the constraints, `search` swaps students from there,
and `plan` keeps a placement for every number of moves. Ability sets are not to be alike, and have
`set_moves` instead.
"""

from classlens.algorithms.balance.plan import Plan, plan_moves, share_moves
from classlens.algorithms.balance.rules import Clash, Constraints, Rule, RuleKind, TooTangled
from classlens.algorithms.balance.set_moves import plan_set_moves

__all__ = [
    "Clash",
    "Constraints",
    "Plan",
    "Rule",
    "RuleKind",
    "TooTangled",
    "plan_moves",
    "plan_set_moves",
    "share_moves",
]
