"""Writes a first config from what the exports hold, for `classlens init`."""

import os
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from ruamel.yaml import YAML

from classlens.configs.faults import Fault, InputError
from classlens.configs.reading import ReadingSettings
from classlens.reports.saved.reading import quoted
from classlens.tasks.exports.files import find_exports
from classlens.tasks.exports.read import read_exports
from classlens.tasks.exports.result import Reading

#: The scales that schools use, narrowest first.
_USUAL_SCALES = ((1, 5), (1, 6), (0, 4), (0, 10), (0, 20), (0, 100))


@dataclass(frozen=True)
class Draft:
    #: A config that loads as it is.
    text: str
    #: Its `scale`, as written there. It is a guess, for the user to confirm.
    scale: str
    #: The questions that the config confirms, and a sentence on the marks behind the guess.
    seen: str
    #: What stands in the way of reading the exports. The config is then only a starting point.
    faults: tuple[Fault, ...] = ()


def draft_config(exports: Path, folder: Path) -> Draft:
    """`folder` is where the config will be saved. Raises `InputError` if no export is there."""
    exports, folder = exports.resolve(), folder.resolve()
    entry = Path(os.path.relpath(exports, folder)) if exports.drive == folder.drive else exports
    settings = ReadingSettings(folder=folder, exports=(entry.as_posix(),), on_bad_marks="drop")
    find_exports(settings)
    reading, faults = _try_scales(settings, folder / "out")
    if reading:
        scale, seen = _guess_scale(reading)
        # Some questions arise only once there is a scale to hold the numbers against.
        with suppress(InputError):
            stated = ReadingSettings(**dict(settings) | {"scale": YAML(typ="safe").load(scale)})
            reading = read_exports(stated, folder / "out")
    else:
        scale, seen = "{worst: 0, best: 10}", "No marks could be read yet, so this is an example."
    questions = {question.key: question.text for question in reading.questions} if reading else {}
    template = files("classlens.configs").joinpath("first_config.yaml").read_text(encoding="utf-8")
    text = Template(template).substitute(
        exports=quoted(entry.as_posix()),
        scale=scale,
        scale_note=f"{seen} Check the scale: a wrong one gives a wrong report.",
        subjects=quoted(list(reading.marks["subject"].cat.categories) if reading else ["math"]),
        terms=quoted([term.name for term in reading.terms] if reading else ["HK1", "HK2"]),
        confirmed=_confirmed_lines(questions),
        columns=_columns_line(reading.spare_exams if reading else ()),
    )
    asked = [f"Question: {question}" for question in questions.values()]
    if asked:
        asked.append("The config answers yes, under `confirmed`. Change it where that is wrong.")
    return Draft(text, scale, "\n".join([*asked, seen]), faults)


def _confirmed_lines(questions: dict[str, str]) -> str:
    entries = "".join(f"  # {text}\n  - {quoted(key)}\n" for key, text in questions.items())
    heading = "# Likely, but not certain. Each entry answers its question with yes: check them."
    return f"\n{heading}\nconfirmed:\n{entries}" if entries else ""


def _columns_line(exams: tuple[str, ...]) -> str:
    if exams:
        return f"{{exam: {quoted(exams)}}}    # to hold each class's marks against its exam marks"
    return "{class: Department}    # only when a header is not recognised"


def _try_scales(settings: ReadingSettings, skip: Path) -> tuple[Reading | None, tuple[Fault, ...]]:
    failures = []
    for scale in ("observed", "letters"):
        try:
            reading = read_exports(settings.model_copy(update={"scale": scale}), skip)
        except InputError as error:
            failures.append(error.faults)
        else:
            return reading, reading.held_faults
    return None, min(failures, key=len)


def _guess_scale(reading: Reading) -> tuple[str, str]:
    if any(scale.letters for scale in reading.scales.values()):
        return "letters", "The marks are letter grades."
    scores = reading.marks["score"].dropna()
    if set(scores) == set(range(1, 10)):
        return "gcse", "The marks are whole grades from 1 to 9."
    # A few mistyped marks must not decide the scale.
    low, high = scores.quantile([0.01, 0.99])
    for worst, best in _USUAL_SCALES:
        if worst <= low and high <= best:
            seen = f"Nearly all marks lie between {worst} and {best}."
            # Marks from 1 to 6 are mostly German ones, where 1 is the best.
            ends = (best, worst) if (worst, best) == (1, 6) else (worst, best)
            return "{{worst: {}, best: {}}}".format(*ends), seen
    return "observed", "The marks fit no usual scale."
