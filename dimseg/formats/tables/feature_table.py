"""Writing a DataFrame as CSV, TSV, Parquet or ARFF, its sparse columns a block at a time."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from dimseg.errors import UsageError
from dimseg.formats.base.output import as_text, atomic_write

_CELLS_AT_ONCE = 20_000_000
_FREE_TEXT = ("words", "text", "id", "responds_to", "audio", "drawn")


def table_writer(path: Path) -> Callable[[pd.DataFrame, Path], None]:
    writers = {
        ".csv": _write_csv,
        ".tsv": _write_csv,
        ".parquet": _write_parquet,
        ".arff": _write_arff,
    }
    if path.suffix.lower() not in writers:
        raise UsageError(f"{path}: a table is written as {', '.join(writers)}. Use one of those.")
    return writers[path.suffix.lower()]


def write_table(frame: pd.DataFrame, path: Path, inputs: Collection[Path] = ()) -> None:
    with atomic_write([path], inputs) as (draft,):
        table_writer(path)(frame, draft)


def _divided(frame: pd.DataFrame) -> tuple[pd.DataFrame, csr_array]:
    """The plain columns, and the present/absent ones that follow them."""
    n_plain = sum(not isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)
    flags = frame.iloc[:, n_plain:]
    matrix = csr_array(flags.sparse.to_coo() if flags.shape[1] else (len(frame), 0), dtype=np.int8)
    matrix.sort_indices()
    return frame.iloc[:, :n_plain], matrix


def _chunks(frame: pd.DataFrame) -> Iterator[slice]:
    size = max(_CELLS_AT_ONCE // frame.shape[1], 1)
    return (slice(start, start + size) for start in range(0, max(len(frame), 1), size))


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    plain, flags = _divided(frame)
    columns = [_csv_cells(column, separator) for _, column in plain.items()]
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(separator.join(_csv_text(str(name), separator) for name in frame.columns) + "\n")
        zeros = f"{separator}0".encode() * flags.shape[1]
        for row, cells in enumerate(zip(*columns, strict=True)):
            rest = bytearray(zeros)
            for column in flags.indices[flags.indptr[row] : flags.indptr[row + 1]].tolist():
                rest[2 * column + 1] = ord("1")
            file.write(f"{separator.join(cells)}{rest.decode()}\n")


def _csv_cells(column: pd.Series, separator: str) -> list[str]:
    codes, distinct = pd.factorize(column)
    spelled = [
        _csv_text(value, separator) if isinstance(value, str) else _number(value)
        for value in distinct.tolist()
    ]
    return np.array([*spelled, ""], dtype=object)[codes].tolist()


def _number(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _csv_text(text: str, separator: str) -> str:
    text = as_text(text)
    plain = not (separator in text or '"' in text or "\n" in text or "\r" in text)
    return text if plain else '"' + text.replace('"', '""') + '"'


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    plain, flags = _divided(frame)
    left = pa.Table.from_pandas(plain, preserve_index=False)
    schema = pa.schema(
        [*left.schema, *((name, pa.int8()) for name in frame.columns[plain.shape[1] :])]
    )
    with parquet.ParquetWriter(path, schema) as writer:
        for rows in _chunks(frame):
            columns = [*left[rows].columns, *map(pa.array, flags[rows].toarray(order="F").T)]
            writer.write_table(pa.Table.from_arrays(columns, schema=schema))


def _write_arff(frame: pd.DataFrame, path: Path) -> None:
    """Weka's format. With word columns the rows are sparse."""
    plain, flags = _divided(frame)
    kinds, columns = [], []
    for name, column in plain.items():
        codes, distinct = pd.factorize(column, sort=True)
        numeric = column.dtype.kind in "iuf"
        spelled = [_number(v) if numeric else _arff_text(str(v)) for v in distinct.tolist()]
        nominal = "{" + ",".join(spelled) + "}" if spelled and name not in _FREE_TEXT else "string"
        kinds.append("numeric" if numeric else nominal)
        columns.append(np.array([*spelled, "?"], dtype=object)[codes].tolist())
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("@relation dimseg\n\n")
        for name, kind in zip(frame.columns, [*kinds, *["{0,1}"] * flags.shape[1]], strict=True):
            file.write(f"@attribute {_arff_text(name)} {kind}\n")
        file.write("\n@data\n")
        for row, cells in enumerate(zip(*columns, strict=True)):
            if not flags.shape[1]:
                file.write(",".join(cells) + "\n")
                continue
            present = flags.indices[flags.indptr[row] : flags.indptr[row + 1]] + len(cells)
            entries = [
                *(f"{at} {cell}" for at, cell in enumerate(cells)),
                *(f"{at} 1" for at in present),
            ]
            file.write("{" + ",".join(entries) + "}\n")


_ARFF_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def _arff_text(text: str) -> str:
    return (
        text
        if text.replace("_", "").isalnum() and text.isascii()
        else f"'{text.translate(_ARFF_ESCAPES)}'"
    )
