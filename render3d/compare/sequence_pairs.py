"""The comparison of two sequences of frames: their pixels, timing, looping and colour profiles."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from fractions import Fraction
from typing import Any

from render3d.compare.measure import measure
from render3d.compare.result import Comparison, combine
from render3d.compare.sequences import (
    Frame,
    FrameSequence,
    Source,
    in_one_profile,
    open_sequence,
    profile_change,
)
from render3d.compare.tolerance import Tolerance

# WebM and WebP round times to this, so less is no difference.
TIME_STEP = Fraction(1, 1000)


def compare_sequences(expected: Source, actual: Source, tolerance: Tolerance, threads: int) -> Comparison:
    with ExitStack() as readers, ThreadPoolExecutor(2) as pool:

        def both(function: Callable[[Any], Any], sides: Iterable[Any]) -> list[Any]:
            return list(pool.map(function, sides) if threads > 1 else map(function, sides))

        sequences = both(open_sequence, (expected, actual))
        runs = [readers.enter_context(closing(sequence.frames)) for sequence in sequences]
        pairs = iter(lambda: both(lambda frames: next(frames, None), runs), [None, None])
        return _compare(pairs, sequences, tolerance)


def _compare(
    pairs: Iterator[list[Frame | None]], sequences: list[FrameSequence], tolerance: Tolerance
) -> Comparison:
    parts: list[Comparison] = []
    counts, times = [0, 0], [Fraction(0), Fraction(0)]
    timing = ""
    for number, (first, second) in enumerate(pairs):
        counts = [counts[0] + (first is not None), counts[1] + (second is not None)]
        if first is None or second is None:
            continue
        expected, actual = in_one_profile((first[0], second[0]), sequences)
        parts.append(replace(measure(expected, actual, tolerance)[0], frame=number))
        if first[0].shape[:2] != second[0].shape[:2]:
            return combine(parts, parts[-1].reasons)  # a damaged header can make the rest take minutes
        times = [times[0] + first[1], times[1] + second[1]]
        # A still has no length, and so no timing to differ in.
        if not timing and all(times) and abs(times[0] - times[1]) >= TIME_STEP:
            timing = f"the timing differs: frame {number} ends at {_ms(times[1])}, not {_ms(times[0])}"

    reasons = [*parts[0].reasons, *([timing] if timing else [])]
    if counts[0] != counts[1]:
        reasons.append(f"the frame count is {counts[1]}, not {counts[0]}")
    elif counts[0] > 1 and not timing and abs(times[0] - times[1]) >= TIME_STEP:
        reasons.append(f"the timing differs: it lasts {_ms(times[1])}, not {_ms(times[0])}")
    plays = [sequence.plays for sequence in sequences if sequence.plays is not None]
    if len(set(plays)) == 2:
        reasons.append(f"it plays {_times(plays[1])}, not {_times(plays[0])}")
    if not all(parts) and (profiles := profile_change(sequences)):
        reasons.append(f"the colour profile is {profiles[1].name}, not {profiles[0].name}")
    changed = tuple(part for part in parts if part.max_difference or not part.match)
    return replace(combine(parts, reasons), frames=changed if max(counts) > 1 else ())


def _ms(seconds: Fraction) -> str:
    return f"{round(float(seconds) * 1000, 1):.10g} ms"


def _times(plays: int) -> str:
    return {0: "for ever", 1: "once"}.get(plays, f"{plays} times")
