"""Times several ways to do one job."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

Answer = TypeVar("Answer")


def race(
    sides: Sequence[Callable[[], Answer]], rounds: int = 5
) -> tuple[list[float], list[Answer]]:
    """The median seconds of each side, and its last answer. They take turns, after a warm-up."""
    times = np.zeros((rounds + 1, len(sides)))
    for row in times:
        answers = []
        for column, side in enumerate(sides):
            started = time.perf_counter()
            answers.append(side())
            row[column] = time.perf_counter() - started
    return np.median(times[1:], axis=0).tolist(), answers
