"""Turns public sources into the `uat` package. The setup cell and the sandbox both run this text."""

import sys
import types


def unpack(sources: dict[str, str]) -> types.ModuleType:
    uat = sys.modules["uat"] = types.ModuleType("uat")
    uat.__path__ = []
    for name, source in sources.items():
        module = sys.modules[f"uat.{name}"] = types.ModuleType(f"uat.{name}")
        module.__package__ = "uat"
        exec(compile(source, f"<uat.{name}>", "exec"), vars(module))
        if vars(module).get("IS_INTERNAL"):
            continue
        for key, value in vars(module).items():
            if getattr(value, "__module__", None) == module.__name__ and not key.startswith("_"):
                setattr(uat, key, value)
    return uat
