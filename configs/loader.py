"""Loads a config file, and words each mistake with its line and its fix."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from classlens.configs.faults import Fault, InputError
from classlens.configs.model import Config
from classlens.configs.yaml_tree import KeyPath, YamlDocument, read_yaml

_FIXES = {
    "int_parsing": "Write a whole number.",
    "float_parsing": "Write a number, with a point for decimals.",
    "bool_parsing": "Write true or false.",
    "string_type": "Write a single value.",
    "path_type": "Write a single path.",
    "tuple_type": "Write a list, such as [a, b].",
    "dict_type": "Write keys and values, such as {key: value}.",
    "model_type": "Write keys and values, such as {key: value}.",
    "zoneinfo_str": "Write a time zone, such as Asia/Ho_Chi_Minh or Europe/London.",
}


def load_config(path: Path | str) -> Config:
    """Raises `InputError` with every mistake in the file."""
    folder = Path(path).resolve().parent
    document = read_yaml(Path(path))
    if not isinstance(document.content, dict):
        fix = "Start with `exports: FOLDER` and `scale: {worst: 0, best: 10}`."
        raise InputError([Fault(document.name, "this is not a list of settings", fix)])
    faults = document.faults
    if "folder" in document.content:
        line = document.lines["folder",]
        fix = "Did you mean `exports` or `output`?"
        faults.append((line, Fault(f"{document.name}, line {line}", "`folder` is not a key", fix)))
    try:
        config = Config.model_validate(
            document.content | {"folder": folder}, context={"folder": folder}
        )
    except ValidationError as error:
        faults.extend(_faults(error.errors(), document))
    if faults:
        raise InputError(fault for _, fault in sorted(faults, key=lambda pair: pair[0]))
    return config


def _faults(errors: list[ErrorDetails], document: YamlDocument) -> Iterator[tuple[int, Fault]]:
    located = [(_written_path(error["loc"], document), error) for error in errors]
    parents = {path[:depth] for path, _ in located for depth in range(len(path))}
    for path, error in located:
        # A list whose only item is faulty is also "too short"; the item's error says it all.
        if error["type"] == "too_short" and path in parents:
            continue
        line = document.lines.get(path, 1)
        where = f"{document.name}, line {line}" if path else document.name
        yield line, _fault(error, path, where)


def _written_path(location: KeyPath, document: YamlDocument) -> KeyPath:
    """The part of pydantic's location that stands in the file."""
    path: KeyPath = ()
    for step in location:
        if (*path, step) in document.lines:
            path = (*path, step)
    return path


def _fault(error: ErrorDetails, path: KeyPath, where: str) -> Fault:
    key = ".".join(step for step in path if isinstance(step, str))
    found = f"`{error['input']}`" if isinstance(error["input"], str) else ""
    match error["type"]:
        case "extra_forbidden":
            return Fault(where, f"`{key}` is not a key", _nearest_key(path))
        case "missing":
            missing = str(error["loc"][-1])
            full = key if path[-1:] == (missing,) else f"{key}.{missing}".lstrip(".")
            return Fault(where, f"`{full}` is missing", "Add it, with a value.")
        case "value_error":
            problem, _, fix = error["msg"].removeprefix("Value error, ").partition(". ")
            problem = f"in `{key}`, {problem}" if key else problem
            return Fault(where, problem.rstrip("."), fix and fix.rstrip(".") + ".", found)
        case kind:
            fix = _FIXES.get(kind, error["msg"].replace("Input should", "It should") + ".")
            return Fault(where, f"`{key}` cannot take this value", fix, found)


def _nearest_key(path: KeyPath) -> str:
    models: list[type[BaseModel]] = [Config]
    for step in path[:-1]:
        inner = [
            nested
            for model in models
            if (field := model.model_fields.get(str(step)))
            for nested in _models_in(field.annotation)
        ]
        models = inner or models  # a list index or a subject's name stays in the same model
    keys = {
        field.alias or name: None
        for model in models
        for name, field in model.model_fields.items()
        if not field.exclude
    }
    nearest = get_close_matches(str(path[-1]).lower(), list(keys), n=1, cutoff=0.5)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Use one of: {', '.join(keys)}."


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
