"""What a comparison found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from render3d.compare.tolerance import Rectangle


@dataclass(frozen=True)
class Comparison:
    """The result of comparing two pictures, animations or folders. It is true when they match."""

    match: bool = True
    differing_pixels: int = 0  # past the tolerance, and outside the ignored rectangles
    total_pixels: int = 0  # outside the ignored rectangles
    max_difference: int = 0  # in levels of `bits`, within the tolerance or not
    bits: int = 8
    squared_error: float = 0.0  # summed over pixels, each the mean of its channels, with white as 1
    bounding_box: Rectangle | None = None  # of the differing pixels
    reasons: tuple[str, ...] = ()  # differences other than in pixels: size, timing, a missing file
    frames: tuple["Comparison", ...] = ()  # of an animation: those that differ at all
    files: tuple["Comparison", ...] = ()  # of a folder: all
    frame: int | None = None  # in `frames`
    name: str | None = None  # in `files`

    def __bool__(self) -> bool:
        return self.match

    @property
    def psnr(self) -> float:
        """Decibels; infinite for equal pixels."""
        return 10 * math.log10(self.total_pixels / self.squared_error) if self.squared_error else math.inf

    @property
    def severity(self) -> tuple[bool, int, float]:
        """A sort key: the worst is the greatest."""
        return not self.match, self.differing_pixels, self.squared_error

    def __str__(self) -> str:
        parts = list(self.reasons)
        if self.files:
            parts.append(
                f"{sum(not part.match for part in self.files):,} of {len(self.files):,} files differ"
            )
        if failed := [part.frame for part in self.frames if not part.match and part.frame is not None]:
            parts.append(f"{name_frames(failed)} changed")
        if self.differing_pixels:
            share = 100 * self.differing_pixels / self.total_pixels
            verb = "differs" if self.differing_pixels == 1 else "differ"
            parts.append(f"{self.differing_pixels:,} of {self.total_pixels:,} pixels {verb} ({share:.3g}%)")
        if self.max_difference:
            parts.append(f"largest difference {self.max_difference} of {2**self.bits - 1}")
            parts.append(f"PSNR {self.psnr:.1f} dB")
        if self.bounding_box:
            parts.append("box {},{},{},{}".format(*self.bounding_box))
        return "; ".join(parts) or ("identical" if self.total_pixels else "no pixel was compared")

    def as_json(self) -> dict[str, Any]:
        optional = {
            "name": self.name,
            "frame": self.frame,
            "frames": [part.as_json() for part in self.frames] or None,
            "files": [part.as_json() for part in self.files] or None,
        }
        return {
            "match": self.match,
            "differing_pixels": self.differing_pixels,
            "total_pixels": self.total_pixels,
            "max_difference": self.max_difference,
            "bits": self.bits,
            "psnr": round(self.psnr, 3) if self.squared_error else None,
            "bounding_box": list(self.bounding_box) if self.bounding_box else None,
            "reasons": list(self.reasons),
            **{key: value for key, value in optional.items() if value is not None},
        }


def combine(parts: Sequence[Comparison], reasons: Sequence[str] = ()) -> Comparison:
    """The figures of several frames or files together."""
    bits = max((part.bits for part in parts), default=8)
    largest = max((part.max_difference * (2**bits - 1) // (2**part.bits - 1) for part in parts), default=0)
    return Comparison(
        match=all(parts) and not reasons,
        differing_pixels=sum(part.differing_pixels for part in parts),
        total_pixels=sum(part.total_pixels for part in parts),
        max_difference=largest,
        bits=bits,
        squared_error=sum(part.squared_error for part in parts),
        bounding_box=_enclose([part.bounding_box for part in parts if part.bounding_box]),
        reasons=tuple(reasons),
    )


def name_frames(numbers: Sequence[int], most_runs: int = 6) -> str:
    """Rising numbers as "frames 0-3, 7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs[:most_runs])
    rest = sum(last - first + 1 for first, last in runs[most_runs:])
    return f"{'frame' if len(numbers) == 1 else 'frames'} {listed}" + (f" and {rest} more" if rest else "")


def _enclose(boxes: Sequence[Rectangle]) -> Rectangle | None:
    if not boxes:
        return None
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    return left, top, max(x + w for x, _, w, _ in boxes) - left, max(y + h for _, y, _, h in boxes) - top
