"""Slow down whoever guesses a password or a token."""

from collections.abc import Hashable

MAX_DELAY = 60  # seconds
FORGOTTEN_AFTER = 3600


class Attempts:
    """Each failure in a row doubles the wait."""

    def __init__(self) -> None:
        self._failures: dict[Hashable, tuple[int, float]] = {}  # how many in a row, and when the last was

    def __contains__(self, who: Hashable) -> bool:
        return who in self._failures

    def wait(self, who: Hashable, now: float) -> float:
        """The seconds until the next attempt is looked at."""
        failures, last = self._failures.get(who, (0, 0))
        return max(last + min(2 ** (failures - 1), MAX_DELAY) - now, 0) if failures else 0

    def failed(self, who: Hashable, now: float) -> None:
        self._failures = {own: failed for own, failed in self._failures.items() if now - failed[1] < FORGOTTEN_AFTER}
        self._failures[who] = self._failures.get(who, (0, 0))[0] + 1, now

    def succeeded(self, who: Hashable) -> None:
        self._failures.pop(who, None)
