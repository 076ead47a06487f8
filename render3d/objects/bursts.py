"""Every burst of a scene's confetti, worked out once: when it is shot, and how its pieces fly."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from render3d.effects.confetti import Flight, Launch
from render3d.geometry.arrays import Floats, Ints
from render3d.geometry.portable import uniform
from render3d.geometry.transforms import dot
from render3d.objects.cast import Cast
from render3d.objects.pieces import TINY
from render3d.scene.schema.effects import ConfettiNode

STILL_AGE = 1.25  # in rise times: a still shows the burst just past its peak
FRAMED_PIECES, FRAMED_SHARE = 200, 0.85  # a fitted camera lets the rest flutter out at the sides
_WAYS_OUT = np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if any(way)])

_WIDTHS = {"height": 1, "rise": 1, "direction": 3, "spread": 1, "variation": 1}
_WIDTHS |= {"fall": 2, "flutter": 2, "spin": 2, "wind": 3}


@dataclass(frozen=True, eq=False)
class Bursts:
    # One entry a burst.
    row: Ints  # of the cast
    time: Floats
    first: Ints  # its first piece
    count: Ints
    height: Floats
    direction: Floats  # (bursts, 3)
    descent: Floats  # (3, bursts), as `Flight.descent`
    outline: Floats  # (bursts, n, 3): the outermost points of the flight
    # One entry a piece.
    flight: Flight
    draws: Floats  # (2, pieces), from 0 to 1


class Launcher:
    """Binds the keys that shape a flight. Each burst reads them at the moment when it is shot."""

    def __init__(self, cast: Cast[ConfettiNode]) -> None:
        self._cast = cast
        self._slots = {
            name: cast.context.bind_each(
                [getattr(node, name) or 0.0 for node in cast.nodes], width, cast.copies
            )
            for name, width in _WIDTHS.items()
        }

    def shoot(self) -> Bursts | None:
        """Call once everything is bound. None if there is no piece at all."""
        cast, entries, flights, draws = self._cast, [], [], []
        for node, rows, key in zip(cast.nodes, cast.spans, cast.keys, strict=True):
            for number, time in enumerate((node.bursts or (0.0,)) if node.count else ()):
                values = cast.context.timeline.at(max(time, 0.0))
                for copy, row in enumerate(range(rows.start, rows.stop)):
                    launch = self._launch(node, row, values)
                    flights.append(flight := Flight.of((*key, number, copy), node.count, launch))
                    draws.append(uniform((*key, number, copy, "looks"), node.count, 2).T)
                    outline = _outline(flight.take(slice(FRAMED_PIECES)), launch)
                    entries.append(
                        (
                            row,
                            time,
                            launch.rise,
                            node.count,
                            launch.height,
                            launch.direction,
                            flight.descent(),
                            outline,
                        )
                    )
        if not entries:
            return None
        row_of, times, rise, count, height, direction, descent, outlines = map(
            np.array, zip(*entries, strict=True)
        )
        if cast.context.still:
            times = self._for_a_still(row_of, times, rise)
        first, shares = np.cumsum(count) - count, np.concatenate(draws, axis=1)
        return Bursts(
            row_of,
            times,
            first,
            count,
            height,
            direction,
            descent.T,
            outlines,
            Flight.joined(flights),
            shares,
        )

    def _for_a_still(self, row: Ints, times: Floats, rise: Floats) -> Floats:
        """Move each object's bursts back until its first is in the air, unless one is already."""
        earliest = np.full(len(self._cast.order), np.inf)
        np.minimum.at(earliest, row, times)
        return np.where(earliest[row] < 0, times, times - earliest[row] - STILL_AGE * rise)

    def _launch(self, node: ConfettiNode, row: int, values: Floats) -> Launch:
        read: dict[str, Any] = {name: values[slots[row]].tolist() for name, slots in self._slots.items()}
        return Launch(
            height=max(read["height"][0], TINY),
            rise=max(read["rise"][0], TINY),
            direction=read["direction"] if any(read["direction"]) else (0, 1, 0),
            spread=read["spread"][0],
            variation=read["variation"][0],
            fall=None if node.fall is None else read["fall"],
            flutter=read["flutter"],
            spin=read["spin"],
            wind=read["wind"],
        )


def _outline(flight: Flight, launch: Launch) -> Floats:
    """The outermost points that most pieces pass as they rise and begin to fall."""
    ages = launch.rise * np.array([0, 0.5, 1, 1.5, 2.5])
    paths = np.stack([flight.positions(age).T for age in ages.tolist()], axis=1)
    strayed = paths[:, -1] - paths[:, -1].mean(axis=0)
    nearest = np.argsort(dot(strayed, strayed), kind="stable")[: max(int(len(paths) * FRAMED_SHARE), 1)]
    points = np.concatenate([paths[:, :3].reshape(-1, 3), paths[nearest, 3:].reshape(-1, 3)])
    outermost: Floats = points[np.argmax(dot(points, _WAYS_OUT[:, None]), axis=1)]
    return outermost
