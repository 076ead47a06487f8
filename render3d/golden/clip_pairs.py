"""Two pictures or animations of any format, frame by frame."""

from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest

from render3d.golden.clips import Source, open_clip
from render3d.golden.measure import measure
from render3d.golden.result import Comparison, combine
from render3d.golden.tolerance import Tolerance

# WebM and WebP round times to this, so less is no difference.
TIME_STEP = Fraction(1, 1000)


def compare_clips(expected: Source, actual: Source, tolerance: Tolerance) -> Comparison:
    clips = open_clip(expected), open_clip(actual)
    parts: list[Comparison] = []
    counts, times = [0, 0], [Fraction(0), Fraction(0)]
    timing = ""
    with closing(clips[0].frames), closing(clips[1].frames):
        for number, (first, second) in enumerate(zip_longest(clips[0].frames, clips[1].frames)):
            counts = [counts[0] + (first is not None), counts[1] + (second is not None)]
            if first is None or second is None:
                continue
            parts.append(replace(measure(first[0], second[0], tolerance)[0], frame=number))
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
    plays = [clip.plays for clip in clips if clip.plays is not None]
    if len(set(plays)) == 2:
        reasons.append(f"it plays {_times(plays[1])}, not {_times(plays[0])}")
    changed = tuple(part for part in parts if part.max_difference or not part.match)
    return replace(combine(parts, reasons), frames=changed if max(counts) > 1 else ())


def _ms(seconds: Fraction) -> str:
    return f"{round(float(seconds) * 1000, 1):.10g} ms"


def _times(plays: int) -> str:
    return {0: "for ever", 1: "once"}.get(plays, f"{plays} times")
