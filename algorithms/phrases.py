"""Every fixed word and phrase that an algorithm can put in a report. None holds data."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Literal

#: In what classes can differ, and what can become of a class or a group.
Aspect = Literal["level", "profile", "spread", "shape"]
Descent = Literal["continued", "split", "merged", "reshuffled", "new"]

#: What a method sees of a class.
VIEWS = {
    "means": "class averages only",
    "distributions": "the whole spread of marks",
    "bands": "students in each grade band",
    "flags": "above or below the cohort in each subject",
    "mixed": "class averages and class attributes",
}

#: How a method came to its number of groups.
RULES = {
    "fixed": "the number set in the config",
    "level": "the cut level set in the config",
    "jump": "the largest jump between merges",
    "silhouette": "the clearest separation (silhouette)",
    "f": "the strongest F statistic",
    "xie_beni": "the tightest fuzzy groups (Xie-Beni index)",
    "bic": "the Bayesian information criterion",
    "aic": "the Akaike information criterion",
    "self_updating": "where the classes settle when drawn to their neighbours",
    "votes": "the most agreement within groups",
}


class Remark(StrEnum):
    """What a reader should know about a result, or why there is none."""

    ALL_SAME = "This method sees no difference between the classes."
    NO_CHOICE = "This method's rule could not choose a number of groups, so it shows one."
    FEWER_GROUPS = "This method found fewer distinct groups than were asked for."
    OWN_NUMBER = "This method finds its own number of groups, whatever the config asks for."
    AT_CAP = "The rule chose the most groups that it may try, which suggests no natural number."
    UNSETTLED = "The method reached its limit of rounds before it settled."
    COLLAPSED = "Classes belong almost equally to every group, so these groups mean little."
    ALL_APART = "No two classes came together, so each is a group of its own."
    SINGLE_AGAIN = "This is single linkage in another form, so it is not independent evidence."
    PER_SUBJECT = "Marks were compared one subject at a time, and the results averaged."
    SAMPLED = "The comparison was estimated by sampling, so close calls may go either way."
    FLAT_MARKS = "A class has almost the same mark throughout a subject, so its curve was widened."
    NO_ATTRIBUTES = "The config gives no class attributes, so only marks were used."
    ATTRIBUTE_GAPS = "A numeric class attribute was left out because some classes lack it."
    ONE_CLASS = "There are fewer than two classes to compare."
    TOO_MANY_CLASSES = "There are too many classes for this method to finish in good time."
    TOO_FEW_SUBJECTS = "There are too few subjects for this distance."
    TOO_FEW_COMPLETE = "A class has too few students with a mark in every subject."


REMARKS = tuple(remark.value for remark in Remark)


class Skipped(Exception):
    """The method cannot run on these classes. The reason is one of `REMARKS`."""

    @property
    def reason(self) -> str:
        return str(self.args[0])


def remarks_that_hold(remarks: Mapping[Remark, object]) -> tuple[str, ...]:
    return tuple(remark.value for remark, holds in remarks.items() if holds)
