"""What a method is given."""

from dataclasses import dataclass

import numpy as np

from classlens.algorithms.classes import Classes
from classlens.algorithms.densities import Densities, fit_densities, is_joint
from classlens.algorithms.options import Options


@dataclass(frozen=True, eq=False)
class Job:
    #: Two or more.
    classes: Classes
    options: Options
    #: The number of groups asked for, or None to leave it to the method's rule.
    groups: int | None
    rng: np.random.Generator
    shared_densities: Densities | None = None

    def densities(self) -> Densities:
        """The shared densities if they are of the form that the options ask for, else new ones."""
        form, shared = self.options["density"], self.shared_densities
        if shared is not None and shared.joint == is_joint(self.classes, form):
            return shared
        return fit_densities(self.classes, form, self.rng)
