"""How many of the processor's cores a model may use."""

import os


def cores() -> int:
    """OMP_NUM_THREADS limits them, as it does for torch. More than eight gain little on models this small."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(limit) if limit.isdigit() and int(limit) else min(usable, 8)
