"""What every step of one reading has to hand."""

from dataclasses import dataclass, field
from functools import cached_property

from classlens.configs.reading import ReadingSettings
from classlens.configs.scale import OTHER_SUBJECTS, Scale
from classlens.configs.vocabulary import Vocabulary, load_vocabulary, squeeze
from classlens.tasks.exports.findings import Findings
from classlens.tasks.exports.term_names import TermParser


@dataclass(frozen=True)
class Job:
    settings: ReadingSettings
    attributes: tuple[str, ...] = ()
    findings: Findings = field(default_factory=Findings)

    @cached_property
    def words(self) -> Vocabulary:
        return load_vocabulary(self.settings.vocabulary)

    @cached_property
    def terms(self) -> TermParser:
        return TermParser(self.words.terms)

    def subject_key(self, name: str) -> str | int:
        """Equal for all spellings of one subject."""
        name = self._own_spellings.get(squeeze(name), name)
        rank = self.words.subjects.rank(name)
        return squeeze(name) if rank is None else rank

    def is_listed(self, subject: str) -> bool:
        """Whether the config's `subjects` names it."""
        return self.subject_key(subject) in self._listed_subjects

    def is_wanted(self, subject: str) -> bool:
        return not self.settings.subjects or self.is_listed(subject)

    def is_subject(self, name: str) -> bool:
        """Whether the vocabulary or the config knows it as a subject."""
        is_named = self.is_listed(name) or self.subject_key(name) in self._subject_scales
        return is_named or name in self.words.subjects

    def scale_of(self, subject: str) -> Scale | None:
        """None where the config leaves the scale to be observed, or gives none."""
        stated = self.stated_scale(subject)
        if stated == "letters":
            return Scale.of_letters(self.settings.letters)
        return stated if isinstance(stated, Scale) else None

    def stated_scale(self, subject: str) -> Scale | str | None:
        scale = self.settings.scale
        if not isinstance(scale, dict):
            return scale
        return self._subject_scales.get(self.subject_key(subject), scale.get(OTHER_SUBJECTS))

    @cached_property
    def _subject_scales(self) -> dict[str | int, Scale | str]:
        scales = self.settings.scale if isinstance(self.settings.scale, dict) else {}
        return {self.subject_key(name): scale for name, scale in scales.items()}

    @cached_property
    def _listed_subjects(self) -> set[str | int]:
        return set(map(self.subject_key, self.settings.subjects))

    @cached_property
    def _own_spellings(self) -> dict[str, str]:
        subjects = self.settings.vocabulary.subjects
        return {squeeze(other): name for name, others in subjects.items() for other in others}
