"""Reading and writing dates. In between, they are whole seconds since the epoch, and 0 is unknown."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

EARLIEST = 662_688_000  # 1991; reproducible builds date their files 1970 or 1980
_END_OF_9999 = 253_402_300_799
_DAY_MONTH_YEAR = re.compile(r"(?:[A-Za-z]++,? )?[0-9]{1,2}[ -][A-Za-z]{3,9}[ -][0-9]{4}")


@lru_cache(maxsize=256)
def read_date(text: str) -> int:
    """An ISO 8601 or HTTP date. One with no zone is taken as UTC."""
    text = text.strip()[:100]
    if _DAY_MONTH_YEAR.fullmatch(text):
        text += " 00:00:00"
    for parse in datetime.fromisoformat, parsedate_to_datetime:
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return min(max(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()), 1), _END_OF_9999)
    return 0


@lru_cache(maxsize=4096)
def write_date(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat() if seconds else ""
