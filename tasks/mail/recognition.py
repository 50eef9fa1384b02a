"""Compares signatures: which term is which, and what has changed in one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from classlens.tasks.mail.known_terms import KnownTerm
from classlens.tasks.store.manifest import Signature

#: A shorter sketch agrees with any other too easily by chance.
_FEWEST_BITS = 24
#: The sketches of unrelated terms agree in half their bits. These shares are for about nine marks
#: or students in ten the same, and for under half of the students the same.
_NEARLY_SAME, _OTHER_STUDENTS = 0.85, 0.65
#: Two terms are one when this share of the smaller one's class digests agree.
_SAME_DIGESTS = 0.5
#: A term with a smaller share of another's students may be just a part of it.
_OF_A_SIZE = 2 / 3


def match_terms(known: Sequence[KnownTerm], found: Sequence[Signature]) -> dict[int, KnownTerm]:
    """The known term, if any, for each index of `found`.

    By marks first. What is left goes by name, unless other students sit under that name.
    """
    matches = _match_marks([_versions(term) for term in known], found)
    unmatched = sorted(set(range(len(known))) - set(matches.values()))
    by_name = {(known[old].latest.school, known[old].latest.term): old for old in unmatched}
    for new, signature in enumerate(found):
        old = by_name.get((signature.school, signature.term))
        if old is not None and not has_other_students(known[old].latest, signature):
            matches.setdefault(new, old)

    # A term that was renamed and corrected at once has neither its marks nor its name to go by.
    for old in sorted(set(unmatched) - set(matches.values())):
        term = known[old]
        if term.is_present and term.latest in _versions(term):
            for new, signature in enumerate(found):
                if new not in matches and _is_respelt(term.latest, signature):
                    matches[new] = old
                    break
    return {new: known[old] for new, old in matches.items()}


def _versions(term: KnownTerm) -> list[Signature]:
    old, new = term.as_mailed, term.latest
    if old is None:
        return [new]
    # Wholly other marks that got here by name alone are a new term once they are renamed.
    is_replaced = are_of_a_size(old, new) and not _match_marks([[old]], [new])
    return [old] if is_replaced else [old, new]


def _match_marks(
    known: Sequence[Sequence[Signature]], found: Sequence[Signature]
) -> dict[int, int]:
    """For each term of `found` with the marks of any version of a `known` one, that one's index."""
    versions = [version for versions in known for version in versions]
    owners = [index for index, versions in enumerate(known) for _ in versions]
    matches: dict[int, int] = {}
    taken = set()
    for *_, old, new in sorted(_candidates(versions, found), reverse=True):
        if new not in matches and owners[old] not in taken:
            matches[new] = owners[old]
            taken.add(owners[old])
    return matches


def _candidates(
    known: Sequence[Signature], found: Sequence[Signature]
) -> Iterator[tuple[bool, float, int, int]]:
    """Whether the names agree, the likeness, and the two indices. A school may be renamed too."""
    holders, by_school = defaultdict(list), defaultdict(list)
    digests = [_digests(term) for term in known]
    for old, term in enumerate(known):
        by_school[term.school].append(old)
        for digest in digests[old]:
            holders[digest].append(old)
    for new, term in enumerate(found):
        own = _digests(term)
        shared = Counter(old for digest in own for old in holders.get(digest, ()))
        for old in {*shared, *by_school[term.school]}:
            other = known[old]
            share = shared[old] / max(min(len(own), len(digests[old])), 1)
            agreement = _agreement(term.mark_sketch, other.mark_sketch) or 0
            is_purged_copy = not digests[old] and other.files and other.files == term.files
            if share >= _SAME_DIGESTS or agreement >= _NEARLY_SAME or is_purged_copy:
                is_namesake = (term.school, term.term) == (other.school, other.term)
                yield is_namesake, share + agreement, old, new


def _is_respelt(old: Signature, new: Signature) -> bool:
    """Whether both names mean one part of one year, with the same students in the same classes."""
    if not (old.school == new.school and old.number == new.number != 0):
        return False
    agreement = _agreement(old.student_sketch, new.student_sketch)
    if agreement is None:
        # Without ids, next year's classes look the same, so a year in one name makes a new term.
        return old.school_year == new.school_year and old.classes.keys() == new.classes.keys()
    return len({old.school_year, new.school_year} - {None}) < 2 and agreement >= _NEARLY_SAME


def has_other_students(one: Signature, other: Signature) -> bool:
    """False wherever it cannot be told: without ids, or when one may be a part of the other."""
    agreement = _agreement(one.student_sketch, other.student_sketch)
    return are_of_a_size(one, other) and agreement is not None and agreement < _OTHER_STUDENTS


def are_of_a_size(one: Signature, other: Signature) -> bool:
    return min(one.students, other.students) > _OF_A_SIZE * max(one.students, other.students)


def has_other_marks(old: Signature, new: Signature) -> bool:
    """The same files may be read differently under another config or version: that is no change."""
    if old.files and old.files == new.files:
        return False
    if old.digest and new.digest:
        return old.digest != new.digest
    return not old.classes or _digests(old) != _digests(new)


def changed_subjects(old: Signature, new: Signature) -> dict[str, list[str]]:
    """By class, the subjects whose marks differ. A class or subject only renamed is not named."""
    changed: dict[str, list[str]] = {}
    if not old.classes:
        return changed
    for one, other in ((new, old), (old, new)):
        unchanged = _digests(other)
        for name, digests in one.classes.items():
            for subject, digest in digests.items():
                if digest not in unchanged and subject not in changed.get(name, ()):
                    changed.setdefault(name, []).append(subject)
    return changed


def _digests(term: Signature) -> set[int]:
    return {digest for digests in term.classes.values() for digest in digests.values()}


def _agreement(one: str, other: str) -> float | None:
    bits = min(len(one), len(other))
    if bits < _FEWEST_BITS:
        return None
    return 1 - (int(one[:bits], 2) ^ int(other[:bits], 2)).bit_count() / bits
