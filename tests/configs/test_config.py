from datetime import UTC, datetime

import pytest

from classlens.algorithms.registry import METHODS
from classlens.configs import InputError, load_config

START = "exports: exports\nscale: {worst: 0, best: 10}\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "config.yaml").write_text(text, encoding="utf-8")
        return load_config(tmp_path / "config.yaml")

    return load


def faults(load, text):
    with pytest.raises(InputError) as caught:
        load(text)
    return [fault.describe(with_value=True) for fault in caught.value.faults]


def test_two_keys_are_a_whole_config(load, tmp_path):
    config = load(START)
    assert config.output == tmp_path.resolve() / "out"
    assert (len(config.methods), config.groups, config.runner.dask) == (len(METHODS), None, None)
    with pytest.raises(ValueError, match="frozen"):
        config.seed = 1


def test_scalars_stay_text(load):
    config = load(START + "terms: [2024_1, 007]\nselective: 10E1\nschool: no\nemail:\n")
    assert (config.terms, config.selective, config.school) == (("2024_1", "007"), ("10E1",), "no")


def test_every_mistake_is_reported_with_its_line_and_fix(load):
    found = faults(
        load,
        START + "ouptut: here\nlanguage: fr\nseed: many\nmethods: [wart]\nseed: 2\n"
        "schedule:\n  dates: [28/05/2027]\n  timezon: UTC\ngroups: 0\n",
    )
    expected = [
        (3, "Did you mean `output`?"),
        (4, "'en' or 'vi'"),
        (5, "whole number"),
        (6, "ward"),
        (7, "already given on line 5"),
        (8, "`schedule.timezone` is missing"),
        (9, "2027-05-28 17:00"),
        (10, "Did you mean `timezone`?"),
        (11, "`auto`"),
    ]
    assert len(found) == len(expected)
    for text, (line, fix) in zip(found, expected, strict=True):
        assert f"config.yaml, line {line}:" in text and fix in text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "`exports` is missing"),
        ("- a\n- b", "not a list of settings"),
        ("exports: [a\nscale: b", "line 2: this is not valid YAML"),
        ("exports: " + "[" * 5000, "nests deeper"),
        ("exports: &a [*a]", "nests deeper"),
        ("#" * 1_100_000, "over 250 kB"),
        (START + "runner: {dask: {}}", "`workers`"),
        (START + "schedule: {cron: often, timezone: UTC}", "five fields"),
        (START + "schedule: {cron: 0 17 * * *, timezone: Mars/Base}", "Asia/Ho_Chi_Minh"),
        (START + "prefect: {url: 'http://me:secret@127.0.0.1'}", "`auth_env`"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_clear_refusal(load, text, expected):
    (found,) = faults(load, text)
    assert expected in found


def test_a_missing_file_suggests_init(tmp_path):
    with pytest.raises(InputError, match="classlens init"):
        load_config(tmp_path / "none.yaml")


@pytest.mark.parametrize("when", ["dates: [2027-05-28, 2027-12-28 17:00]", "cron: 0 17 28 5,12 *"])
def test_a_schedule_knows_its_last_date_in_its_own_zone(load, when):
    schedule = load(START + f"schedule:\n  {when}\n  timezone: Europe/London").schedule
    summer, winter = datetime(2027, 5, 28, 16, tzinfo=UTC), datetime(2027, 12, 28, 17, tzinfo=UTC)
    assert schedule.last_due(summer) == schedule.last_due(winter.replace(hour=16)) == summer
    assert schedule.last_due(winter) == winter
