"""Frame delays, for formats that count time in whole ticks."""

from fractions import Fraction
from itertools import pairwise

from render3d.errors import log
from render3d.output.writer import Draft


def frame_delays(draft: Draft, ticks_a_second: int, shortest: int, longest: int) -> dict[int, int]:
    """The frames to show, each with its delay in ticks. The delays add up to the clip's duration.

    Browsers slow down a delay under `shortest`, so a faster clip loses frames instead.
    """
    numbers = draft.clip.numbers
    ticks = max(round(len(numbers) * ticks_a_second / draft.clip.fps), shortest)
    shown = min(len(numbers), ticks // shortest)
    if shown < len(numbers):
        log.warning(
            "%s: this format plays at most %d frames a second, so %d of the %d frames are kept",
            *(draft.name, ticks_a_second // shortest, shown, len(numbers)),
        )
    starts = [(2 * index * ticks + shown) // (2 * shown) for index in range(shown + 1)]
    return {
        numbers[round(Fraction(index * len(numbers), shown))]: min(end - start, longest)
        for index, (start, end) in enumerate(pairwise(starts))
    }
