"""Classes against terms, or against methods, as grids of coloured tiles."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Literal, NamedTuple

from classlens.reports.charts.drawing import short_term
from classlens.reports.methods.groups import grouped_methods, method_title
from classlens.reports.results import ClassResult
from classlens.reports.saved.methods import MethodResult
from classlens.reports.tables import Link
from classlens.reports.view import MANY_CLASSES, CohortView


class Tile(NamedTuple):
    """A class's group in one term, under one method."""

    text: str
    #: For `palette.key_colour`; None for no colour.
    colour: int | None = None
    #: It is in another group than last term, beyond wobble or within it, or than the report's.
    mark: Literal["", "moved", "wobbled", "differs"] = ""


class TileGrid(NamedTuple):
    title: str
    columns: Sequence[str]
    #: Each row's name and tiles.
    rows: Sequence[tuple[Link, Sequence[Tile]]]
    note: str = ""


class Track(NamedTuple):
    """One class through a cohort's terms."""

    name: Link
    #: Its index in each term's classes; None before it began and after it ended.
    places: Sequence[int | None]


#: One grouping over the terms: each term's tiles, in the order of its classes.
TileHistory = list[list[Tile]]


def label_colours(cohort: CohortView, name: str) -> dict[int, int]:
    """A label has the colour of the report's group that it last matched, or else a spare one."""
    colours: dict[int, int] = {}
    for term in reversed(cohort.terms):
        if (method := term.now.methods.get(name)) is None:
            continue
        keys = term.group_keys
        for label in sorted(set(method.labels) - set(colours)):
            key = keys.get(method.headline_groups.get(label, ""))
            if key is None or key in colours.values():
                key = next(key for key in count() if key not in {*keys.values(), *colours.values()})
            colours[label] = key
    return colours


def class_tracks(cohort: CohortView) -> list[Track]:
    """The newest classes, group by group, and then those that ended or were mixed afresh."""
    tracks: list[Track] = []
    following: dict[tuple[str, str], list[int | None]] = {}
    for at, term in reversed(list(enumerate(cohort.terms))):
        earlier = {}
        for place, result in sorted(enumerate(term.now.classes), key=lambda pair: pair[1].group):
            places = following.get((result.school, result.name))
            if places is None:
                places = [None] * len(cohort.terms)
                tracks.append(Track(cohort.link_in(term, result), places))
            places[at] = place
            if predecessor := term.predecessor(result):
                earlier[predecessor.school, predecessor.name] = places
        following = earlier
    return tracks


def headline_history(cohort: CohortView) -> TileHistory:
    history = []
    for term in cohort.terms:
        keys = term.group_keys
        history.append(
            [
                _tile(result, result.group, keys[result.group], changed=_regrouped(result))
                if len(keys) > 1
                else Tile("·")
                for result in term.now.classes
            ]
        )
    return history


def _regrouped(result: ClassResult) -> bool:
    return bool(result.history and result.history.regrouped)


def method_history(cohort: CohortView, name: str, tracks: Sequence[Track]) -> TileHistory:
    colours = label_colours(cohort, name)
    history: TileHistory = []
    before: Sequence[int] = ()
    for at, term in enumerate(cohort.terms):
        labels = term.now.methods[name].labels if name in term.now.methods else ()
        steps = (track.places[at - 1 : at + 1] for track in tracks) if before else ()
        earlier = {new: before[old] for old, new in steps if old is not None}
        history.append(
            [
                _tile(
                    result,
                    str(label + 1),
                    colours[label],
                    changed=earlier.get(place, label) != label,
                )
                for place, (label, result) in enumerate(zip(labels, term.now.classes, strict=False))
            ]
        )
        before = labels
    return history


def _tile(result: ClassResult, text: str, colour: int, *, changed: bool) -> Tile:
    if not changed:
        return Tile(text, colour)
    change = result.history.change if result.history else None
    return Tile(text, colour, "moved" if change and change.real else "wobbled")


def history_grid(
    cohort: CohortView, title: str, history: TileHistory, tracks: Sequence[Track]
) -> TileGrid:
    rows = [
        (
            track.name,
            [
                tiles[place] if tiles and place is not None else Tile("")
                for tiles, place in zip(history, track.places, strict=True)
            ],
        )
        for track in tracks
    ]
    return TileGrid(title, [short_term(term.now.term) for term in cohort.terms], rows)


def side_by_side_grid(cohort: CohortView, term: CohortView) -> TileGrid:
    """In a large cohort, classes that all the methods treat alike share a row."""
    words, now, methods = term.words, term.now, grouped_methods(term.now)
    keys = term.group_keys
    rows: list[tuple[Link, tuple[Tile, ...]]] = []
    for at, result in sorted(enumerate(now.classes), key=lambda pair: pair[1].group):
        own = Tile(result.group, keys[result.group]) if len(keys) > 1 else Tile("·")
        tiles = (_beside_headline(method, at, result, own, keys) for method in methods.values())
        rows.append((cohort.link_in(term, result), (own, *tiles)))
    titles = [method_title(name, method, words) for name, method in methods.items()]
    columns = [words.say("This report"), *titles]
    if term.few_classes:
        return TileGrid(now.term, columns, rows)

    common = dict(Counter(tiles for _, tiles in rows).most_common(MANY_CLASSES))
    names = {tiles: name for name, tiles in rows if tiles in common}
    shown = [
        (name if common[tiles] == 1 else Link(words.classes(common[tiles]), ""), tiles)
        for tiles, name in sorted(names.items(), key=lambda row: (row[0][0].text, -common[row[0]]))
    ]
    return TileGrid(now.term, columns, shown, " ".join(_rows_left_out(term, sum(common.values()))))


def _beside_headline(
    method: MethodResult, at: int, result: ClassResult, own: Tile, keys: dict[str, int]
) -> Tile:
    label = method.labels[at]
    # Results saved before groups were matched have only the method's own numbers.
    match = method.headline_groups.get(label, str(label + 1))
    if match == result.group:
        return Tile("·", own.colour)
    if len(keys) < 2:
        return Tile(match.removeprefix(result.group))
    return Tile(match, keys.get(match.rstrip("0123456789")), "differs")


def _rows_left_out(cohort: CohortView, shown: int) -> Iterator[str]:
    words = cohort.words
    yield words.say("Classes that every method treats alike share a row.")
    if shown < len(cohort.now.classes):
        yield words.say(
            "The commonest rows are shown, which hold {classes}. The workbook has every class.",
            classes=words.classes(shown),
        )
