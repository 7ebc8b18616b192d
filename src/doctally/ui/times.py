"""When a question was asked, by the clock of whoever looks."""

from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st


def day(time: datetime | None) -> str:
    if not time:
        return "Undated"
    local = time.astimezone(_zone())
    days_ago = (datetime.now(_zone()).date() - local.date()).days
    return {0: "Today", 1: "Yesterday"}.get(days_ago, f"{local.day} {local:%b %Y}")


def moment(time: datetime | None) -> str:
    if not time:
        return ""
    local = time.astimezone(_zone())
    return f"{local.day} {local:%b %Y, %H:%M}"


def _zone() -> tzinfo:
    try:
        return ZoneInfo(st.context.timezone or "UTC")
    except (ZoneInfoNotFoundError, ValueError):  # the browser may know a zone that this machine does not
        return UTC
