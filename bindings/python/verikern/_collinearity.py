"""What a rank decision reports about columns, and their names in a data frame."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgumentError

Indices = NDArray[np.int64]


def get_column_names(matrix: Any) -> list[Any] | None:
    """Return the names of a data frame's columns, unless one is repeated."""
    if not hasattr(type(matrix), "columns"):
        return None
    # The `columns` of an Arrow table are its data.
    names = list(matrix.column_names if hasattr(type(matrix), "column_names") else matrix.columns)
    return names if len(set(names)) == len(names) else None


def align_scales(scales: Any, matrix: Any) -> Any:
    """Put a pandas Series that is labelled by the columns of a data frame in their order."""
    names = get_column_names(matrix)
    if names is None or not hasattr(type(scales), "reindex") or scales.ndim != 1:
        return scales
    labels = scales.index.tolist()
    # A Series with the default labels has no names.
    if labels == list(range(len(labels))) and set(labels) != set(names):
        return scales
    if missing := [name for name in names if name not in scales.index]:
        raise InvalidArgumentError(f"column_scales has no entry for the column {missing[0]!r}")
    return scales.loc[names]


class CollinearityReport(NamedTuple):
    """Droppable column k depends on columns[starts[k]:starts[k + 1]]."""

    names: list[Any] | None
    negligible_columns: Indices
    starts: Indices | None
    columns: Indices | None

    def get_names(self, indices: Indices) -> list[Any]:
        """Return the names at `indices`, or the indices if there are no names."""
        positions: list[int] = indices.tolist()
        return positions if self.names is None else [self.names[j] for j in positions]

    def list_dependencies(self, droppable: Indices) -> dict[Any, list[Any]] | None:
        """Return the kept columns of each droppable one, or None if they were not computed."""
        if self.starts is None or self.columns is None:
            return {} if len(droppable) == 0 else None
        kept = self.get_names(self.columns)
        lists = [kept[start:end] for start, end in itertools.pairwise(self.starts.tolist())]
        return dict(zip(self.get_names(droppable), lists, strict=True))


EMPTY_REPORT = CollinearityReport(None, np.empty(0, np.int64), None, None)
