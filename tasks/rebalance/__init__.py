"""From the newest term's marks to proposed classes, and the files that show them."""

from classlens.tasks.rebalance.files import write_proposal
from classlens.tasks.rebalance.propose import Placed, place_students
from classlens.tasks.rebalance.summary import summarise

__all__ = ["Placed", "place_students", "summarise", "write_proposal"]
