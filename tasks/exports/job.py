"""What every step of one reading has to hand."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import Any, TypeVar, cast

from classlens.configs.reading import ReadingSettings
from classlens.configs.scale import OTHER_SUBJECTS, Scale
from classlens.tasks.exports.problems import Problems
from classlens.tasks.exports.term_names import TermParser
from classlens.tasks.exports.vocabulary import load_vocabulary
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


class ReadingJob:
    def __init__(self, settings: ReadingSettings, attributes: tuple[str, ...] = ()) -> None:
        self.settings, self.attributes = settings, attributes
        self.problems = Problems()
        self.results: dict[Hashable, Any] = {}
        self.words = load_vocabulary(settings.vocabulary)
        self.terms = TermParser(self.words.terms, settings.school_year_starts or AUGUST)
        #: Each role and header in the config's `columns`, other than those that choose a mark.
        self.stated_roles = [
            (key.rstrip("_"), name)
            for key, names in settings.columns
            for name in names
            if key not in ("score", "exam")
        ]
        self.subject_key, self.is_subject = cache(self._subject_key), cache(self._is_subject)
        own = settings.vocabulary.subjects
        self._spellings = {name_key(other): name for name in own for other in own[name]}
        #: The accents that each subject's letters were first seen with.
        self._accents: dict[str, Counter[str]] = {}
        self._listed = set(map(self.subject_key, settings.subjects))
        scales = settings.scale if isinstance(settings.scale, dict) else {}
        self._scales = {self.subject_key(name): scale for name, scale in scales.items()}
        self._default_scale = scales.get(OTHER_SUBJECTS) if scales else settings.scale
        self._letter_scale = Scale.of_letters(settings.letters)

    def is_wanted(self, subject: str) -> bool:
        return not self._listed or self.subject_key(subject) in self._listed

    def stated_scale(self, subject: str) -> object:
        """As the config writes it; None if it gives none."""
        return self._scales.get(self.subject_key(subject), self._default_scale)

    def scale_of(self, subject: str) -> Scale | None:
        """None where the config leaves the scale to be observed, or gives none."""
        stated = self.stated_scale(subject)
        if isinstance(stated, Scale):
            return stated
        return self._letter_scale if stated == "letters" else None

    def _subject_key(self, name: str) -> Hashable:
        """Equal for all spellings of one subject."""
        name = self._spellings.get(name_key(name), name)
        name = self.words.homographs.get(name.casefold(), name)
        if (rank := self.words.subjects.rank(name)) is not None:
            return rank
        # Accents that were left off make no other word. Other accents do.
        letters, own = name_key(name), accents(name)
        first = self._accents.setdefault(letters, own) if own else own
        return letters if own <= first or first <= own else (letters, *sorted(own))

    def _is_subject(self, name: str) -> bool:
        """Whether the vocabulary or the config knows it as a subject."""
        key, known = self.subject_key(name), self.words.subjects
        plain = self.words.subject_words["variants"].anywhere.sub("", fold(name))
        is_variant = len(plain.strip()) > 3 and plain in known
        return key in self._listed or key in self._scales or name in known or is_variant
