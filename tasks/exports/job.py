"""What every step of one reading has to hand."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

from classlens.configs.reading import ReadingSettings
from classlens.configs.scale import OTHER_SUBJECTS, Scale
from classlens.tasks.exports.problems import Problems
from classlens.tasks.exports.term_names import TermParser
from classlens.tasks.exports.vocabulary import Vocabulary, load_vocabulary
from classlens.tasks.spelling import accents, fold, name_key

#: The month in which a school year starts, unless the config says.
AUGUST = 8
_Function = TypeVar("_Function", bound=Callable[..., Any])


def once_per_job(function: _Function) -> _Function:
    """Remembers results by their arguments, of which the last is the job.

    Thousands of files share a few headers, folders and marks.
    """

    @wraps(function)
    def remembering(*arguments: Any) -> Any:
        results, key = arguments[-1].results, (function, *arguments[:-1])
        if key not in results:
            results[key] = function(*arguments)
        return results[key]

    return cast("_Function", remembering)


@dataclass(frozen=True, eq=False)
class ReadingJob:
    settings: ReadingSettings
    attributes: tuple[str, ...] = ()
    problems: Problems = field(default_factory=Problems)
    results: dict[Hashable, Any] = field(default_factory=dict)
    #: The accents that each subject's letters were first seen with.
    _accents: dict[str, Counter[str]] = field(default_factory=dict)

    @cached_property
    def words(self) -> Vocabulary:
        return load_vocabulary(self.settings.vocabulary)

    @cached_property
    def terms(self) -> TermParser:
        return TermParser(self.words.terms, self.settings.school_year_starts or AUGUST)

    @cached_property
    def stated_roles(self) -> list[tuple[str, str]]:
        """Each role and header in the config's `columns`, other than those that choose a mark."""
        entries = (
            (key.rstrip("_"), name) for key, names in self.settings.columns for name in names
        )
        return [(role, name) for role, name in entries if role not in ("score", "exam")]

    def subject_key(self, name: str) -> Hashable:
        """Equal for all spellings of one subject."""
        return _subject_key(name, self)

    def is_listed(self, subject: str) -> bool:
        """Whether the config's `subjects` names it."""
        return self.subject_key(subject) in self._listed_subjects

    def is_wanted(self, subject: str) -> bool:
        return not self.settings.subjects or self.is_listed(subject)

    def is_subject(self, name: str) -> bool:
        """Whether the vocabulary or the config knows it as a subject."""
        return _is_subject(name, self)

    def scale_of(self, subject: str) -> Scale | None:
        """None where the config leaves the scale to be observed, or gives none."""
        stated = self.stated_scale(subject)
        if stated == "letters":
            return self._letter_scale
        return stated if isinstance(stated, Scale) else None

    def stated_scale(self, subject: str) -> Scale | str | None:
        scale = self.settings.scale
        if not isinstance(scale, dict):
            return scale
        return self._subject_scales.get(self.subject_key(subject), scale.get(OTHER_SUBJECTS))

    @cached_property
    def _letter_scale(self) -> Scale:
        return Scale.of_letters(self.settings.letters)

    @cached_property
    def _subject_scales(self) -> dict[Hashable, Scale | str]:
        scales = self.settings.scale if isinstance(self.settings.scale, dict) else {}
        return {self.subject_key(name): scale for name, scale in scales.items()}

    @cached_property
    def _listed_subjects(self) -> set[Hashable]:
        return set(map(self.subject_key, self.settings.subjects))

    @cached_property
    def _own_spellings(self) -> dict[str, str]:
        subjects = self.settings.vocabulary.subjects
        return {name_key(other): name for name, others in subjects.items() for other in others}


@once_per_job
def _subject_key(name: str, job: ReadingJob) -> Hashable:
    name = job._own_spellings.get(name_key(name), name)
    name = job.words.homographs.get(name.casefold(), name)
    letters, own = name_key(name), accents(name)
    rank = job.words.subjects.rank(name)
    if rank is not None:
        return rank
    # Accents that were left off make no other word. Other accents do.
    first = job._accents.setdefault(letters, own) if own else own
    return letters if own <= first or first <= own else (letters, *sorted(own))


@once_per_job
def _is_subject(name: str, job: ReadingJob) -> bool:
    if job.is_listed(name) or job.subject_key(name) in job._subject_scales:
        return True
    plain = job.words.subject_words["variants"].anywhere.sub("", fold(name))
    return name in job.words.subjects or (len(plain.strip()) > 3 and plain in job.words.subjects)
