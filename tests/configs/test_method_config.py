"""The config's `methods` key."""

import pytest
from pydantic import TypeAdapter, ValidationError

from classlens.algorithms.registry import METHODS
from classlens.configs.methods import ALL_METHODS, MethodList

ADAPTER = TypeAdapter(MethodList)
read = ADAPTER.validate_python


@pytest.mark.parametrize("given", ["all", "All", ["all"], ["all", "ward"]])
def test_all_means_every_method(given):
    assert {choice.label for choice in read(given)} == {choice.name for choice in ALL_METHODS}
    assert len(read(given)) == len(METHODS)


def test_text_becomes_typed_options_with_defaults():
    (choice,) = read(
        {"name": "KMeans", "start": "plus-plus", "starts": "4", "running_means": "yes"}
    )
    assert (choice.name, choice.label) == ("kmeans", "kmeans")
    assert choice.options == {
        "algorithm": "batch",
        "start": "plus_plus",
        "starts": 4,
        "running_means": True,
    }


def test_a_method_listed_twice_gets_two_labels_that_survive_saving():
    choices = read(["average", {"name": "average", "distance": "chebyshev"}, "average"])
    assert [choice.label for choice in choices] == ["average", "average(distance=chebyshev)"]
    assert read(ADAPTER.dump_python(choices, mode="json")) == choices


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("wrd", "Did you mean 'ward'"),
        ({"distance": "cosine"}, "names no method"),
        ({"name": "su", "groups": "3"}, "finds its own number of groups"),
        ({"name": "ward", "groups": "0"}, "a whole number from 1"),
        ({"name": "ward", "groups": "3", "max_groups": "5"}, "both groups and max_groups"),
        ({"name": "ward", "min_groups": "5", "max_groups": "3"}, "above its max_groups"),
        ({"name": "minmax", "groups": "3", "level": "0.1"}, "both groups and level"),
        ({"name": "width_tree", "bandwidth": "silvermann"}, "Did you mean 'silverman'"),
        ({"name": "width_tree", "bandwidth": "0"}, "from 0.2 to 5"),
        ({"name": "average", "bandwidth": "2"}, "means nothing"),
        (["ward"], "names no method"),
        ({"name": "average", "distanse": "cosine"}, "Did you mean 'distance'"),
        ({"name": "average", "distance": "chebychev"}, "Did you mean 'chebyshev'"),
        ({"name": "ward", "distance": "cosine"}, "Use one of: euclidean"),
        ({"name": "kmeans", "distance": "jaccard"}, "not an option of kmeans"),
        ({"name": "average", "power": "3"}, "set distance to one of: minkowski"),
        ({"name": "average", "distance": "minkowski", "power": "0.5"}, "from 1 to 50"),
        ({"name": "fcm", "fuzziness": "1"}, "from 1.01 to 10"),
        ({"name": "fcm", "fuzziness": "nan"}, "cannot be 'nan'"),
        ({"name": "kmeans", "start": "random", "starts": "2.5"}, "a whole number"),
        ({"name": "two_step", "metric": "euclidean", "attributes": "true"}, "means nothing"),
    ],
)
def test_nonsense_is_refused_at_its_place_in_the_list(entry, message):
    with pytest.raises(ValidationError) as raised:
        read(["all", entry])
    (error,) = raised.value.errors()
    assert error["loc"] == (1,)
    assert message in error["msg"]


def test_an_empty_list_is_refused():
    with pytest.raises(ValidationError, match="No method is listed"):
        read([])
