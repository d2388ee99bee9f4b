"""Times as staff write them, and how many days lie between two."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from grader.errors import UsageError

_FORM = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)[T ]+(?P<clock>\d\d?:\d\d)(?P<seconds>:\d\d(\.\d+)?)? *"
    r"(?P<offset>Z\b|[+-]\d\d(:?\d\d)?)? *(?P<zone>\S+)?"
)
_EXAMPLE = "such as '2026-10-24 23:59 Europe/Berlin' or '2026-10-24 23:59+02:00'"


def read_time(text: str) -> datetime:
    """A time without seconds stands for the whole of its minute, so it is read as the end."""
    found = _FORM.fullmatch(text.strip())
    if not found:
        raise UsageError(f"{text!r} is not a date, a time and a zone, {_EXAMPLE}.")
    day, clock, seconds, offset, name = found.group("day", "clock", "seconds", "offset", "zone")
    if not (offset or name):
        raise UsageError(f"{text!r} has no time zone. Add one, {_EXAMPLE}.")
    try:
        time = datetime.fromisoformat(f"{day}T{clock:0>5}{seconds or ':59.999999'}{offset or ''}")
    except ValueError as error:
        raise UsageError(f"{text!r} is not a time: {error}.") from None
    if not 1970 <= time.year < 9000:
        raise UsageError(f"{text!r} is not a time: check its year.")
    if not name:
        return time
    zone = _zone(name)
    if offset:
        return time.astimezone(zone)
    time = time.replace(tzinfo=zone)
    if time.utcoffset() != time.replace(fold=1).utcoffset():
        raise UsageError(
            f"The clocks change at {text!r}, so that time comes twice or never. "
            f"Add the offset that you mean, as in '{day} {clock}{time:%z} {name}'."
        )
    return time


def _zone(name: str) -> ZoneInfo:
    # "EST" is a zone too, but one without summer time, which is seldom what its writer means.
    if "/" in name or name == "UTC":
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            pass
    raise UsageError(f"{name!r} is not a time zone. Write UTC or a name such as America/New_York.")


def instant(time: datetime) -> datetime:
    """The time in UTC. Within one zone Python would compare clock faces, ignoring changes."""
    return time.astimezone(UTC)


def days_late(received: datetime, due: datetime) -> int:
    """Days begun since `due`. Each ends when the clocks of its zone show its time again."""
    days = max(0, (instant(received) - instant(due)).days - 1)
    while instant(received) > instant(due + timedelta(days=days) if days else due):
        days += 1
    return days


def format_time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} {time.tzname() or ''}".rstrip()
