"""Takes pandas objects apart into arrays and plain data, and builds them again.

Only pandas' public constructors see what arrives, so no name from the pipe chooses code to run.
"""

from typing import Any

import numpy as np

from grader.sandbox.protocol.times import zone_called, zone_name

MOST_EMPTY_ROWS = 500_000  # a range costs no bytes, however long it is
TABLES = ("Series", "DataFrame", "series", "frame")  # the last two, as 0.1.0 recorded them


def take_apart(value: Any) -> list[Any] | None:
    """A tag and the parts. None for a value of another kind."""
    import pandas as pd

    if isinstance(value, pd.Series):
        return ["Series", value.name, _index_parts(value.index), _column_parts(value)]
    if isinstance(value, pd.DataFrame):
        columns = [_column_parts(column) for _, column in value.items()]
        return ["DataFrame", _index_parts(value.columns), _index_parts(value.index), *columns]
    if isinstance(value, pd.Timestamp):
        return ["Timestamp", value.asm8, zone_name(value.tz, value)]
    if isinstance(value, pd.Timedelta):
        return ["Timedelta", value.asm8]
    if isinstance(value, pd.Period):
        return ["Period", value.ordinal, value.freqstr]
    if isinstance(value, pd.Interval):
        return ["Interval", value.left, value.right, value.closed]
    return None


def _index_parts(index: Any) -> list[Any]:
    import pandas as pd

    if isinstance(index, pd.RangeIndex):
        return ["range", index.name, index.start, index.stop, index.step]
    if isinstance(index, pd.MultiIndex):
        return ["levels", [*map(_index_parts, index.levels)], list(index.codes)]
    # Other frequencies have holidays and the like, which their names leave out.
    step = getattr(index, "freqstr", None) if index.dtype.kind in "mM" else None
    is_named = step and pd.tseries.frequencies.to_offset(step) == index.freq
    return ["labels", index.name, _column_parts(index), step if is_named else None]


def _column_parts(values: Any) -> list[Any]:
    import pandas as pd

    kind, array = values.dtype, values.array
    if isinstance(kind, pd.CategoricalDtype):
        return ["categories", array.codes, _index_parts(kind.categories), bool(kind.ordered)]
    if isinstance(kind, pd.DatetimeTZDtype):
        return ["zoned", array.tz_convert(None).to_numpy(), zone_name(kind.tz)]
    if isinstance(kind, pd.PeriodDtype):
        return ["periods", array.asi8, array.freqstr]
    if isinstance(kind, pd.IntervalDtype):
        return ["intervals", _column_parts(array.left), _column_parts(array.right), array.closed]
    if isinstance(kind, pd.StringDtype):
        return ["strings", array.to_numpy(object, na_value=None), kind.name]
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        return ["nullable", array.to_numpy(kind.numpy_dtype, na_value=False), array.isna()]
    return ["plain", values.to_numpy()]


def build(tag: str, parts: list[Any]) -> Any:
    import pandas as pd

    match tag, parts:
        case "Series", [name, index, values]:
            column = _column(values)
            series = _series(column, _index(index, len(column)))
            series.name = name
            return series
        case "DataFrame", [names, index, *values]:
            columns = [*map(_column, values)]
            rows = _index(index, len(columns[0]) if columns else MOST_EMPTY_ROWS)
            numbered = pd.RangeIndex(len(rows))  # pandas would align on labels, which may repeat
            frame = pd.DataFrame(
                {n: _series(column, numbered) for n, column in enumerate(columns)}, index=numbered
            )
            frame.index, frame.columns = rows, _index(names, len(columns))
            return frame
        case "series", [name, np.ndarray() as index, np.ndarray() as values]:
            return pd.Series(values, index=index, name=name)
        case "frame", [np.ndarray() as names, np.ndarray() as index, *columns]:
            if all(np.shape(column) == index.shape for column in columns):
                frame = pd.DataFrame(dict(enumerate(columns)), index=index)
                return frame.set_axis(names, axis="columns")
        case "Timestamp", [np.datetime64() as time, str() | int() | None as zone]:
            stamp = pd.Timestamp(time)
            return stamp if zone is None else stamp.tz_localize("UTC").tz_convert(zone_called(zone))
        case "Timedelta", [np.timedelta64() as duration]:
            return pd.Timedelta(duration)
        case "Period", [int(ordinal), str(step)]:
            return pd.Period(ordinal=ordinal, freq=step)
        case "Interval", [left, right, str(closed)]:
            return pd.Interval(left, right, closed)
    raise ValueError


def _series(column: Any, index: Any) -> Any:
    import pandas as pd

    return pd.Series(column, index=index, dtype=object if column.dtype == object else None)


def _index(parts: Any, most: int = MOST_EMPTY_ROWS) -> Any:
    import pandas as pd

    match parts:
        case ["range", name, int(start), int(stop), int(step)]:
            if len(range(start, stop, step)) <= most:
                return pd.RangeIndex(start, stop, step, name=name)
        case ["levels", list(levels), list(codes)]:
            indexes = [*map(_index, levels)]
            return pd.MultiIndex(indexes, codes, names=[index.name for index in indexes])
        case ["labels", name, values, str() | None as step]:
            column = _column(values)
            index = pd.Index(column, dtype=column.dtype, name=name, tupleize_cols=False)
            return type(index)(index, freq=step) if step else index
    raise ValueError


def _column(parts: Any) -> Any:
    import pandas as pd

    match parts:
        case ["plain", np.ndarray(ndim=1) as values]:
            return values
        case ["categories", np.ndarray(ndim=1) as codes, categories, bool(ordered)]:
            return pd.Categorical.from_codes(codes, _index(categories), ordered)
        case ["zoned", np.ndarray(ndim=1) as times, str() | int() as zone]:
            return pd.DatetimeIndex(times, tz="UTC").tz_convert(zone_called(zone)).array
        case ["periods", np.ndarray(ndim=1) as ordinals, str(step)]:
            return pd.PeriodIndex.from_ordinals(ordinals, freq=step).array
        case ["intervals", left, right, str(closed)]:
            return pd.arrays.IntervalArray.from_arrays(_column(left), _column(right), closed)
        case ["strings", np.ndarray(ndim=1) as texts, "string"]:
            return pd.array(texts, dtype="string")
        case ["strings", np.ndarray(ndim=1) as texts, str()]:
            is_text = pd.Series([""]).dtype != object  # from pandas 3 on
            return pd.array(texts, dtype="str") if is_text else texts
        case ["nullable", np.ndarray(ndim=1) as values, np.ndarray(ndim=1) as absent]:
            kinds = {"f": pd.arrays.FloatingArray, "b": pd.arrays.BooleanArray}
            return kinds.get(values.dtype.kind, pd.arrays.IntegerArray)(values, absent)
    raise ValueError
