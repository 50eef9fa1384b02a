"""The config model and its loader, with example configs and export vocabularies."""

from classlens.configs.faults import Fault, InputError
from classlens.configs.loader import load_config
from classlens.configs.model import Config

__all__ = ["Config", "Fault", "InputError", "load_config"]
