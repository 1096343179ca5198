"""Learned state as JSON and named arrays, and back exactly. What JSON lacks is {"$": kind, "is": ...}."""

import math
from typing import Any

import numpy as np

MARK = "$"


def to_json(value: Any, arrays: dict[str, np.ndarray], prefix: str) -> Any:
    """Arrays inside `value` are added to `arrays`, under `prefix` and a number."""

    def plain(value: Any) -> Any:
        match value:
            case np.ndarray():
                arrays[name := f"{prefix}.{len(arrays)}"] = value
                return {MARK: "array", "is": name}
            case np.generic():
                return plain(value.item())
            case float() if not math.isfinite(value):
                return {MARK: "float", "is": repr(value)}
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [plain(item) for item in value]
            case tuple() | set():
                return {MARK: "set" if isinstance(value, set) else "tuple", "is": plain(list(value))}
            case dict() if MARK not in value and all(type(key) is str for key in value):
                return {key: plain(item) for key, item in value.items()}
            case dict():
                return {MARK: "dict", "is": [[plain(key), plain(item)] for key, item in value.items()]}
        raise TypeError(
            f"learned state holds arrays, numbers, text and containers, not {type(value).__name__}"
        )

    return plain(value)


def from_json(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Takes the arrays that it uses out of `arrays`."""
    match value:
        case list():
            return [from_json(item, arrays) for item in value]
        case {"$": "array", "is": name}:
            return arrays.pop(name)
        case {"$": kind, "is": content}:
            return {"float": float, "tuple": tuple, "set": set, "dict": dict}[kind](
                from_json(content, arrays)
            )
        case dict():
            return {key: from_json(item, arrays) for key, item in value.items()}
    return value
