"""Every burst of a scene's confetti, worked out once: when it is shot, and how its pieces fly."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from render3d.geometry.transforms import dot
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.portable import uniform
from render3d.scene.schema.objects.effects import ConfettiNode
from render3d.world.emitter import EPSILON
from render3d.world.node_set import NodeSet
from render3d.world.objects.confetti.flight import Flight, Launch

STILL_AGE = 1.5  # in rise times: a still shows the burst a little past its peak
FRAMED_AGES = (0, 0.5, 1, 1.5, 2.5)
FRAMED_PIECES, FRAMED_SHARE = 500, 0.9  # a fitted camera lets the rest flutter out at the sides
_OUTLINE_DIRECTIONS = np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if any(way)])

_WIDTHS = {"height": 1, "rise": 1, "direction": 3, "spread": 1, "variation": 1}
_WIDTHS |= {"fall": 2, "flutter": 2, "spin": 2, "wind": 3}


@dataclass(frozen=True, eq=False)
class Bursts:
    """All the bursts of a NodeSet, and their pieces, as arrays."""

    # One entry a piece.
    flight: Flight
    draws: Floats  # (2, pieces), from 0 to 1
    # One entry a burst.
    row: Ints  # of the NodeSet
    time: Floats
    count: Ints
    height: Floats
    direction: Floats  # (bursts, 3)
    descent: Floats  # (bursts, 3), as `Flight.descent`
    outline: Floats  # (bursts, n, 3): the outermost points of the flight

    @cached_property
    def first(self) -> Ints:
        """Each burst's first piece."""
        return np.cumsum(self.count) - self.count


class Launcher:
    """Binds the keys that shape a flight. Each burst takes their values at the time when it is shot."""

    def __init__(self, node_set: NodeSet[ConfettiNode]) -> None:
        self._node_set = node_set
        self._slots = {
            name: node_set.context.bind_each(
                [getattr(node, name) or 0.0 for node in node_set.nodes], width, node_set.copies
            )
            for name, width in _WIDTHS.items()
        }

    def shoot(self) -> Bursts | None:
        """All the bursts, or None if there is no piece at all. Call it once everything is bound."""
        node_set, entries, flights, draws = self._node_set, [], [], []
        for node, rows, key in zip(node_set.nodes, node_set.spans, node_set.keys, strict=True):
            times = (node.bursts or (0.0,)) if node.count else ()
            for number, time in enumerate(times):
                values = node_set.context.timeline.at(max(time, 0.0))
                for copy, row in enumerate(range(rows.start, rows.stop)):
                    launch, shot = self._launch(node, row, values), time
                    ages = [launch.rise * age for age in FRAMED_AGES]
                    if node_set.context.still:
                        shot -= 0 if min(times) < 0 else min(times) + STILL_AGE * launch.rise
                        ages = [-shot if shot < 0 else STILL_AGE * launch.rise]
                    flights.append(flight := Flight.of((*key, number, copy), node.count, launch))
                    draws.append(uniform((*key, number, copy, "looks"), node.count, 2).T)
                    outline = _outline(flight.take(slice(FRAMED_PIECES)), ages)
                    entries.append(
                        (row, shot, node.count, launch.height, launch.direction, flight.descent(), outline)
                    )
        if not entries:
            return None
        columns = map(np.array, zip(*entries, strict=True))
        return Bursts(Flight.joined(flights), np.concatenate(draws, axis=1), *columns)

    def _launch(self, node: ConfettiNode, row: int, values: Floats) -> Launch:
        read: dict[str, Any] = {name: values[slots[row]].tolist() for name, slots in self._slots.items()}
        return Launch(
            height=max(read["height"][0], EPSILON),
            rise=max(read["rise"][0], EPSILON),
            direction=read["direction"] if any(read["direction"]) else (0, 1, 0),
            spread=read["spread"][0],
            variation=read["variation"][0],
            fall=None if node.fall is None else read["fall"],
            flutter=read["flutter"],
            spin=read["spin"],
            wind=read["wind"],
        )


def _outline(flight: Flight, ages: list[float]) -> Floats:
    """The outermost points that pieces pass at these ages, leaving out those that stray the farthest."""
    paths = np.stack([flight.positions(age).T for age in ages], axis=1)
    strayed = paths[:, -1] - paths[:, -1].mean(axis=0)
    nearest = np.argsort(dot(strayed, strayed), kind="stable")[: max(int(len(paths) * FRAMED_SHARE), 1)]
    points = paths[nearest].reshape(-1, 3)
    outermost: Floats = points[np.argmax(dot(points, _OUTLINE_DIRECTIONS[:, None]), axis=1)]
    return outermost
