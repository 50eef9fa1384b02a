"""What a first screen is made of: questions, each with an answer and a few points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from classlens.reports.charts.palette import NEUTRAL
from classlens.reports.tables import Link


@dataclass(frozen=True)
class BulletPoint:
    text: str
    #: Kept where there is only room for a summary.
    essential: bool = True
    #: The group that it is about.
    letter: str = ""
    #: Who or what it is about, ahead of the text.
    title: str = ""
    #: Follows the text in smaller type.
    aside: str = ""
    colour: str = NEUTRAL
    #: Of a finding. Up is stronger.
    direction: Literal["up", "down"] | None = None
    #: Where the title, or else the text, leads in the school's page.
    target: str = ""
    #: The names in the text and the aside that a page turns into links.
    links: Sequence[Link] = ()

    def __str__(self) -> str:
        text = f"{self.text} {self.aside}".strip()
        return ": ".join(filter(None, [self.title, text]))


@dataclass(frozen=True)
class Answer:
    question: str
    #: A whole sentence.
    lead: str
    points: Sequence[BulletPoint] = ()
    #: Takes the page's whole width, with its titled points side by side.
    wide: bool = False
    #: `findings` has a row for each point. `brief` takes a line or two, and its question is only
    #: a name, which the lead needs in order to make sense.
    layout: Literal["card", "findings", "brief"] = "card"
    #: Where the question leads in the school's page.
    target: str = ""

    def lines(self) -> list[str]:
        """The lead and the essential points."""
        lead = f"{self.question}: {self.lead}" if self.layout == "brief" else self.lead
        return [lead, *(str(point) for point in self.points if point.essential)]
