"""Paths, lists, dicts, arrays and data frames, as the engine takes them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, Union

from . import _native


class _Frame(Protocol):
    @property
    def columns(self) -> Any: ...


Path = Union[str, "os.PathLike[str]"]
Data = Union[Path, Iterable[Any], _Frame]
"""A file's path, a list of items, a dict by id, or a pandas or polars data frame."""


class Table:
    """A frame's columns. They are written out as they are, which is faster than making rows."""

    def __init__(self, names: list[str], columns: list[list[Any]]) -> None:
        self.names = names
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.names, row)) for row in zip(*self.columns))


Plain = Union[str, list[Any], dict[Any, Any], Table]
"""A path, or data whose outermost value is a list, a dict or a table."""

_COLLECTIONS = (list, tuple, set, frozenset)


def to_json(value: object) -> bytes:
    return _native.encode(value, _simplify)


def plain(data: Data) -> Plain:
    if isinstance(data, (str, os.PathLike)):
        return os.fspath(data)
    items = data if isinstance(data, (list, dict)) else _simplify(data)
    if not isinstance(items, (list, dict, Table)):
        raise TypeError(f"expected a path, a list, a dict or a data frame, and got {data!r}")
    # An empty dict would be read as one record with nothing in it.
    return items or []


def packed(data: Plain) -> bytes | str:
    """A path, or JSON."""
    if isinstance(data, Table):
        return _native.encode_table(data.names, data.columns, _simplify)
    return data if isinstance(data, str) else to_json(data)


def predicts_nothing(data: Plain) -> bool:
    values = data.values() if isinstance(data, dict) else data
    return not isinstance(data, str) and all(map(_holds_no_item, values))


def _holds_no_item(value: object) -> bool:
    """True of `[]`, and of a record such as `{"id": 1, "entities": []}`."""
    if isinstance(value, Mapping):
        return not value or any(isinstance(it, _COLLECTIONS) and not it for it in value.values())
    return isinstance(value, _COLLECTIONS) and not value


def _simplify(value: Any) -> object:
    """One step towards the types that JSON has. It imports none of the libraries that it knows."""
    if isinstance(value, (int, float)):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "to_dicts"):  # polars, which makes up names where a file had no header
        is_unnamed = all(re.fullmatch(r"column_\d+", name) for name in value.columns)
        return value.rows() if is_unnamed else Table(value.columns, [it.to_list() for it in value])
    if hasattr(value, "to_pylist"):  # Arrow
        return value.to_pylist()
    if hasattr(value, "iloc"):
        return _from_pandas(value)
    if hasattr(value, "toarray"):  # SciPy
        return value.toarray().tolist()
    if hasattr(value, "tolist"):  # NumPy and PyTorch
        return value.tolist()
    if hasattr(value, "_asdict"):
        return value._asdict()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        # A set's own order differs from one process to the next.
        return sorted(value, key=repr)
    if isinstance(value, Iterable) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise TypeError(f"cannot read a value of the type {type(value).__name__}: {value!r}")


def _from_pandas(table: Any) -> object:
    # An index holds ids if it has a name or is made of texts. Otherwise it only counts rows.
    index = table.index
    has_ids = any(name is not None for name in index.names) or index.dtype.kind == "O"
    if table.ndim == 1 and not has_ids:
        return table.tolist()
    if table.ndim == 1 and index.nlevels == 1:
        return list(zip(index.tolist(), table.tolist()))
    if has_ids and not set(index.names) <= set(getattr(table, "columns", ())):
        table = table.rename_axis([name or "id" for name in index.names]).reset_index()
    names = list(table.columns)
    if len(set(names)) < len(names):
        raise ValueError(f"the frame has two columns of one name: {names}")
    columns = [table[name].tolist() for name in names]
    # A frame that was read without a header numbers its columns.
    has_header = all(isinstance(name, str) for name in names)
    return Table(names, columns) if has_header else list(zip(*columns))
