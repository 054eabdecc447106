"""Writes the type stubs of the generated classes: `python -m mlrs._stubs`."""

import inspect
import math
from inspect import Parameter
from pathlib import Path
from typing import Any

import mlrs

from ._classes import makers
from ._modules import TOOLS
from ._registry import ENTRIES, Setting
from ._twins import TWINS, tree_methods

HEAD = "# Written by `cargo xtask python stubs`.\n"
FORWARDED = "from typing import Any\n\ndef __getattr__(name: str) -> Any: ...\n"
FORMS = {"boolean": "bool", "integer": "int", "number": "float", "choice": "str"}
CONSTRAINTS = {"boolean": "bool", "verbose": "int", "nan": "float"}
WRITTEN = {
    "_native": ["__version__"],
    "_results": ["Explanation", "Report"],
    "_spec": [name for name in mlrs.__all__ if name.startswith(("Auto", "Spec", "load"))],
    "_warnings": ["DoubtWarning", "NoteWarning"],
}


def _of_setting(setting: Setting) -> list[str]:
    words = ["None" if word == "none" else "str" for word in setting.words]
    return [FORMS.get(setting.form, "Any"), *words]


def _of_constraint(constraint: Any) -> str:
    """The type that one of scikit-learn's constraints on a parameter allows."""
    if constraint is None:
        return "None"
    if isinstance(constraint, str):
        return CONSTRAINTS.get(constraint, "Any")
    if hasattr(constraint, "constraint"):
        return _of_constraint(constraint.constraint)
    kind = getattr(constraint, "type", constraint)
    names = {"Integral": "int", "Real": "float", "RealNotInt": "float", "str": "str", "bool": "bool"}
    return names.get(getattr(kind, "__name__", ""), "Any")


def _annotation(cls: Any, name: str) -> str:
    if hasattr(cls, "_twin"):
        constraints = cls._parameter_constraints.get(name)
        types = [_of_constraint(own) for own in constraints] if isinstance(constraints, list) else ["Any"]
    elif name in ENTRIES[cls._entry].settings:
        types = _of_setting(ENTRIES[cls._entry].settings[name])
    else:
        types = ["int", "None"] if name == "n_jobs" else ["Any"]
    return "Any" if "Any" in types else " | ".join(sorted(set(types), key=lambda own: (own == "None", own)))


def _parameter(cls: Any, parameter: Parameter) -> str:
    text = f"{parameter.name}: {_annotation(cls, parameter.name)}"
    default = parameter.default
    if default is Parameter.empty:
        return text
    is_literal = isinstance(default, str | int | None) or (isinstance(default, float) and math.isfinite(default))
    return f"{text} = {default!r}" if is_literal else f"{text} = ..."


def _class(cls: Any) -> str:
    parameters = list(inspect.signature(cls).parameters.values())
    listed = [_parameter(cls, parameter) for parameter in parameters]
    kinds = [parameter.kind for parameter in parameters]
    if Parameter.KEYWORD_ONLY in kinds:
        listed.insert(kinds.index(Parameter.KEYWORD_ONLY), "*")
    bases = ", ".join(f"{base.__module__.rpartition('.')[2]}.{base.__name__}" for base in cls.__bases__)
    lines = [f"class {cls.__name__}({bases}):", f'    """{cls.__doc__.splitlines()[0]}"""']
    lines += [f"    {name}: Any" for name, member in vars(cls).items() if isinstance(member, property)]
    return "\n".join([*lines, f"    def __init__({', '.join(['self', *listed])}) -> None: ..."]) + "\n"


def stubs() -> dict[str, str]:
    """The text of each file, by name."""
    modules = sorted({twin.module for twin in TWINS.values()})
    imports = ["from typing import Any", "", "from . import _classes, _kinds"]
    imports += [f"from . import {module} as {module}" for module in sorted([*modules, *TOOLS])]
    of_methods = [f"{kind}_methods" for kind in ("encoder", "ensemble", "generative", "step", "tree")]
    imports += [f"from ._twins import {module}" for module in sorted(["choosing", "methods", *of_methods])]
    imports += [f"from .{module} import {name} as {name}" for module, names in WRITTEN.items() for name in names]
    classes = [_class(getattr(mlrs, name)) for name in sorted(makers())]
    files = {"__init__.pyi": HEAD + "\n".join([*imports, "", "__all__: list[str]", "", *classes])}
    for module in modules:
        names = sorted(twin.name for twin in TWINS.values() if twin.module == module)
        files[f"{module}.pyi"] = HEAD + "".join(f"from . import {name} as {name}\n" for name in names)
    files["tree.pyi"] += "".join(f"from sklearn.tree import {name} as {name}\n" for name in tree_methods.EXPORTS)
    return files | {f"{module}.pyi": f"{HEAD}{FORWARDED}" for module in TOOLS}


if __name__ == "__main__":
    for file, text in stubs().items():
        (Path(__file__).parent / file).write_text(text, encoding="utf-8")
