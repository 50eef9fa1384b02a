"""YAML as plain text, lists and mappings, with the line of every key.

Scalars stay text because YAML would read class 10E1 as 100.0 and term 2024_1 as 20241.
"""

from dataclasses import dataclass, field
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from classlens.configs.faults import Fault, InputError

MAX_BYTES = 250_000
MAX_DEPTH = 20
MAX_VALUES = 200_000

KeyPath = tuple[str | int, ...]


@dataclass
class YamlDocument:
    name: str
    content: object = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    #: Keys given twice, by line.
    faults: list[tuple[int, Fault]] = field(default_factory=list)


def read_yaml(path: Path) -> YamlDocument:
    document = YamlDocument(path.name)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise _refusal(path.name, "the file is over 250 kB", "Give the path of a config file.")
        yaml = YAML(pure=True)
        yaml.max_depth = MAX_DEPTH
        root = yaml.compose(path.read_bytes())
    except OSError as error:
        raise _refusal(
            str(path),
            f"the config cannot be read ({error.strerror})",
            "Check the path, or write a config with `classlens init EXPORTS`.",
        ) from None
    except MaxDepthExceededError:
        raise _too_large(document) from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise _refusal(
            f"{path.name}, line {mark.line + 1}" if mark else path.name,
            f"this is not valid YAML ({getattr(error, 'problem', 'it is not UTF-8 text')})",
            "Save it as UTF-8, indent with spaces, close every bracket, and put single quotes "
            "around text that holds a colon or a backslash, or starts with *.",
        ) from None
    document.content = {} if root is None else _plain(root, (), document)
    return document


def _plain(node: Node, path: KeyPath, document: YamlDocument) -> object:
    # Aliases can make a small file unfold without end.
    if len(path) > MAX_DEPTH or len(document.lines) > MAX_VALUES:
        raise _too_large(document)
    document.lines.setdefault(path, node.start_mark.line + 1)
    if isinstance(node, ScalarNode):
        return node.value
    if not isinstance(node, MappingNode):
        return [_plain(item, (*path, index), document) for index, item in enumerate(node.value)]
    mapping: dict[str, object] = {}
    for key_node, value_node in node.value:
        key = key_node.value if isinstance(key_node, ScalarNode) else "?"
        line = key_node.start_mark.line + 1
        if first := document.lines.get((*path, key)):
            problem = f"`{key}` is already given on line {first}"
            fault = Fault(f"{document.name}, line {line}", problem, "Keep one of them.")
            document.faults.append((line, fault))
            continue
        document.lines[*path, key] = line
        if not str(value_node.tag).endswith(":null"):
            mapping[key] = _plain(value_node, (*path, key), document)
    return mapping


def _too_large(document: YamlDocument) -> InputError:
    return _refusal(
        document.name,
        f"it nests deeper than {MAX_DEPTH} levels or holds over {MAX_VALUES:,} values",
        "Remove the deep or self-repeating part.",
    )


def _refusal(where: str, problem: str, fix: str) -> InputError:
    return InputError([Fault(where, problem, fix)])
