"""A project's host code (definition, inference and tiling), built against our own host API."""

from ascops_devkit.project.host._calls import Argument, Call, Tensor, Tiling
from ascops_devkit.project.host._definitions import Attribute, Config, Definition, Parameter, Row
from ascops_devkit.project.host._host import Host
from ascops_devkit.project.host._keys import Choice, TemplateKey, template_key
from ascops_devkit.project.host._structs import Field, Struct
from ascops_devkit.project.host._types import DATA_TYPES, DataType

__all__ = [
    "DATA_TYPES",
    "Argument",
    "Attribute",
    "Call",
    "Choice",
    "Config",
    "DataType",
    "Definition",
    "Field",
    "Host",
    "Parameter",
    "Row",
    "Struct",
    "TemplateKey",
    "Tensor",
    "Tiling",
    "template_key",
]
