"""Takes dates, times and durations apart into plain data, and builds them again."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any

import numpy as np


def take_apart(value: object) -> list[Any] | None:
    """A tag and the parts. None for a value of another kind."""
    if isinstance(value, datetime):
        zone = zone_name(value.tzinfo, value)
        return ["datetime", value.replace(tzinfo=None).isoformat(), value.fold, zone]
    if isinstance(value, date):
        return ["date", value.toordinal()]
    if isinstance(value, time):
        return ["time", value.isoformat(), value.fold]
    if isinstance(value, timedelta):
        return ["timedelta", value.days, value.seconds, value.microseconds]
    if isinstance(value, np.datetime64 | np.timedelta64):
        return ["numpy time", np.asarray(value)]
    return None


def zone_name(zone: tzinfo | None, at: datetime | None = None) -> str | int | None:
    """Its name in the IANA database, or else its offset in seconds."""
    if zone is None:
        return None
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # zoneinfo's, or pytz's
    return name or int((zone.utcoffset(at) or timedelta()).total_seconds())


def zone_called(name: str | int | None) -> tzinfo | None:
    if isinstance(name, str):
        from zoneinfo import ZoneInfo

        return ZoneInfo(name)
    return None if name is None else timezone(timedelta(seconds=name)) if name else UTC


def build(tag: str, parts: list[Any]) -> Any:
    match tag, parts:
        case "datetime", [str(text), int(fold), str() | int() | None as zone]:
            return datetime.fromisoformat(text).replace(tzinfo=zone_called(zone), fold=fold)
        case "date", [int(day)]:
            return date.fromordinal(day)
        case "time", [str(text), int(fold)]:
            return time.fromisoformat(text).replace(fold=fold)
        case "timedelta", [int(days), int(seconds), int(microseconds)]:
            return timedelta(days, seconds, microseconds)
        case "numpy time", [np.ndarray(ndim=0) as array]:
            return array[()]
    raise ValueError


TAGS = ("datetime", "date", "time", "timedelta", "numpy time")
