"""Writes the fixtures of the topics named on the command line, or of all."""

import importlib
import json
import pkgutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]


def main() -> None:
    modules = {
        m.name: importlib.import_module(f"reference.{m.name}")
        for m in pkgutil.iter_modules([str(HERE)])
        if m.name[0] != "_"
    }
    topics = {name: module for name, module in modules.items() if hasattr(module, "FIXTURE")}
    for name in sys.argv[1:] or topics:
        if name not in topics:
            sys.exit(f"no such topic: {name}; there are: {', '.join(topics)}")
        path = ROOT / topics[name].FIXTURE
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (
            f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in topics[name].build().items()
        )
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        print(f"wrote {topics[name].FIXTURE}")


main()
