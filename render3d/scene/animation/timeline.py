"""All the numbers of a scene in one array, computed together for any time.

    timeline = Timeline(duration, seed)
    positions = timeline.bind_each([box.position for box in boxes], 3)    # (boxes, 3) slots
    radius = timeline.bind(sphere.radius, 1, copies)                      # (copies, 1) slots
    timeline.check(document, frame_times)
    timeline.at(t)[positions]                                             # (boxes, 3) float64

A frame costs a fixed number of numpy calls for all keyframes, and some for each shape of expression.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from render3d.limits import MAX_EXPRESSION_WORK
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.scene.animation.keyframes import BoundKeys, Disorder, build_tracks, operands
from render3d.scene.animation.sampling import survey
from render3d.scene.animation.tracks import TrackArrays, Tracks
from render3d.scene.copies import SINGLE, Copies
from render3d.scene.document import Document
from render3d.scene.expressions.batch import BoundExpression, ProgramBatch, all_finite, finite
from render3d.scene.expressions.checking import CHUNK, check_batch
from render3d.scene.expressions.program import Program
from render3d.scene.hints import listed
from render3d.scene.schema.animation import disorder_message
from render3d.scene.schema.values import Animation, Color, Expr, Keys, Tween, Value

# Operations times copies times frames that `check` may spend. Past it, frames are sampled.
_CHECK_WORK = 10_000_000
_PEAK_WORK = 40_000_000
_KEY_WORK = 8  # what each number of each copy's own keys counts as, to bound their memory


class _Compiled(NamedTuple):
    fixed: Floats
    varies: Bools
    tracks: Tracks | None
    batches: list[ProgramBatch]
    animated: list[Tracks | ProgramBatch]  # those of both that change with time
    disorders: list[Disorder]


class Timeline:
    """The evaluator of bound values. Once all are bound, `at` is pure and safe in any thread."""

    def __init__(self, duration: float | None, seed: int = 0, loop: bool = False) -> None:
        # A still lasts a second, so that `t / duration` is 0.
        self._duration = duration or 1.0
        self._seed = seed
        self._loop = loop
        self._fixed: list[float] = []
        self._keyed: list[BoundKeys] = []
        self._uses: dict[Program, list[BoundExpression]] = {}
        self._per_copy: dict[Program, bool] = {}
        self.held: list[Ints] = []  # slots that keep the frame's value while its shutter is open
        self._work = 0
        self._too_much: Animation | None = None
        self._document: Document | None = None  # once checked
        self._clock: int | None = None

    def bind(self, value: Value, width: int, copies: Copies = SINGLE) -> Ints:
        """Register a value, and return its slots: indices of shape (copies, width) into what `at` gives.

        `width` is 1 for a number or flag, and 4 for a colour (sRGB, then alpha). One number fills any width.
        """
        return self.bind_each([value], width, [copies])

    def bind_each(self, values: Sequence[Value], width: int, copies: Sequence[Copies] | None = None) -> Ints:
        """`bind` for many values, each with its own copies, stacked as (rows, width). Much the faster."""
        vars(self).pop("_compiled", None)
        # Copy n has the slot `first + n * stride`. The stride is 0 where all copies share a slot.
        strided: list[int] = []
        if (slots := self._place_constants(values, width)) is None:
            firsts: list[int] = []
            for number, value in enumerate(values):
                self._place(value, width, SINGLE if copies is None else copies[number], firsts, strided)
            slots = np.array(firsts, dtype=np.intp).reshape(-1, width)
        if copies is None:
            return slots
        sizes = np.array([len(each.i) for each in copies], dtype=np.intp)
        rows = np.repeat(slots, sizes, axis=0)
        if strided:
            strides = np.zeros_like(slots)
            strides.flat[strided] = 1
            rows += np.repeat(strides, sizes, axis=0) * joined_ranges(np.zeros_like(sizes), sizes)[:, None]
        return rows

    def at(self, t: float, shown: bool = False) -> Floats:
        """The value of every slot, always finite. Do not write to the result.

        What is not finite reads as 0. If `t` is `shown` as a frame, after `check`, that is a SceneError.
        """
        fixed, animated = self._compiled.fixed, self._compiled.animated
        if not animated:
            return fixed
        values = fixed.copy()
        for mover in animated:
            for slots, result in self._shown_changes(mover, t) if shown else mover.changes(t):
                values[slots] = result
        if shown and self._clock is not None:
            values[self._clock] = t
        return values

    def clock(self) -> int:
        """A slot that holds the time among values that are `shown`, and is negative among all others."""
        if self._clock is None:
            self._clock = int(self.bind(-1.0, 1)[0, 0])
        return self._clock

    def over(self, times: Floats) -> Floats:
        """`at` for many times, as (times, slots)."""
        values = np.tile(self._compiled.fixed, (len(times), 1))
        for mover in self._compiled.animated:
            for slots, result in mover.changes(times[:, None]):
                values[:, slots] = result
        return values

    def changing_over(self, times: Floats) -> tuple[Ints, Floats]:
        """The slots that may change, and their values as (times, those slots)."""
        changes = [each for mover in self._compiled.animated for each in mover.changes(times[:, None])]
        columns = [np.broadcast_to(result, (len(times), len(slots))) for slots, result in changes]
        slots = np.concatenate([np.zeros(0, np.intp), *(slots for slots, _ in changes)])
        return slots, np.hstack([np.zeros((len(times), 0)), *columns])

    def notable(self, times: Floats, samples: Floats) -> tuple[Ints, Ints]:
        """Which times have some slot's lowest or highest value, and which the `samples` would not predict.

        The least predictable come first. Costly slots skip some times.
        """
        animated = self._compiled.animated
        is_peak, surprise = np.zeros(len(times), bool), np.zeros(len(times))
        for mover in animated:
            step, sample_step = (
                -(-len(each) * mover.work * len(animated) // _PEAK_WORK) for each in (times, samples)
            )
            known = np.append(samples[:-1:sample_step], samples[-1])
            chunk = max(1, CHUNK // mover.work)
            peaks, scores = survey(partial(_changing_values, mover), times[::step], known, chunk)
            is_peak[peaks * step] = True
            surprise[::step] = np.maximum(surprise[::step], scores)
        surprising = np.flatnonzero(surprise)
        return np.flatnonzero(is_peak), surprising[np.argsort(-surprise[surprising], kind="stable")]

    def varies(self, slots: ArrayLike) -> Bools:
        """For each of these slots, whether it may change with time."""
        changing: Bools = self._compiled.varies[np.asarray(slots, dtype=np.intp)]
        return changing

    @property
    def past_limit(self) -> bool:
        """Whether the expressions bound so far are too much work. `check` then says so at once."""
        return self._too_much is not None

    def key_times(self) -> Floats:
        """The times of all keyframes, sorted and distinct. Repeats of them are not listed."""
        tracks = self._compiled.tracks
        return np.zeros(0) if tracks is None else np.unique(tracks.times)

    def check(self, document: Document, times: ArrayLike) -> None:
        """Note a problem for each expression that gives no finite number at one of these times."""
        self._document = document
        if self._too_much is not None:
            limit = f"{MAX_EXPRESSION_WORK:,} operations a frame over all copies"
            key = "expr" if isinstance(self._too_much, Expr) else ()
            document.problem(self._too_much, key, f"the scene's expressions pass the limit of {limit}")
            return
        batches = self._compiled.batches
        frames = np.asarray(times, dtype=np.float64).reshape(-1)
        affordable = max(2, _CHECK_WORK // max(1, sum(batch.work for batch in batches)))
        if len(frames) > affordable:
            frames = frames[np.linspace(0, len(frames) - 1, affordable).astype(np.intp)]
        for batch in batches:
            check_batch(batch, frames if batch.work else frames[:1], document)
        if self._keyed:
            self._operands.check(document, [0.0])
        for use, copy, earlier, later in self._compiled.disorders:
            places = [table.place(rows[copy]) for table, rows in use.copies.rows.items()]
            where = f" in {listed(places, 'and')}" if places else f" in copy {copy}" * (len(use.copies.i) > 1)
            if isinstance(use.animation, Tween):
                document.problem(use.animation, "over", f"gives {later:g}{where}; it cannot be negative")
            else:
                document.problem(use.animation, "keys", disorder_message(earlier, later) + where)

    def _shown_changes(self, mover: Tracks | ProgramBatch, t: float) -> Iterable[tuple[Ints, Any]]:
        if self._document is None or isinstance(mover, Tracks):
            return mover.changes(t)
        changes = mover.unchecked_changes(t)
        if not all(all_finite(result) for _, result in changes):
            check_batch(mover, np.array([t]), document := self._document.fork())
            document.raise_problems()
        return changes

    def _place_constants(self, values: Sequence[Any], width: int) -> Ints | None:
        """The slots of plain values that all have one form, as those of a large scene mostly do."""
        kinds, numbers = set(map(type, values)), values
        if kinds <= {tuple, Color} and set(map(len, values)) == {width}:
            numbers = list(chain.from_iterable(values))
            kinds = set(map(type, numbers))
        if not kinds or not kinds <= {float, bool}:
            return None
        first = len(self._fixed)
        self._fixed += numbers
        return np.arange(first, len(self._fixed)).reshape(len(values), -1) + np.zeros(width, np.intp)

    def _place(self, value: Value, width: int, copies: Copies, firsts: list[int], strided: list[int]) -> None:
        """Add `width` slots to `firsts`, and to `strided` the places there of those that differ by copy."""
        fixed = self._fixed
        if isinstance(value, tuple):
            if len(value) != width:
                raise ValueError(f"cannot bind {len(value)} components to {width} slots")
            for component in value:
                if isinstance(component, float):
                    firsts.append(len(fixed))
                    fixed.append(component)
                else:
                    self._place(component, 1, copies, firsts, strided)
        elif isinstance(value, Expr):
            self._place_expression(value, width, copies, firsts, strided)
        elif isinstance(value, Tween | Keys):
            self._place_keys(value, width, copies, firsts, strided)
        else:
            firsts += [len(fixed)] * width
            fixed.append(value)

    def _place_expression(
        self, value: Expr, width: int, copies: Copies, firsts: list[int], strided: list[int]
    ) -> None:
        program = value.program
        if (per_copy := self._per_copy.get(program)) is None:
            per_copy = self._per_copy[program] = any(program.depends_on("i", "count"))
        own = copies if per_copy else SINGLE
        i = own.i
        self._work += len(i) * (len(program.steps) + len(program.outputs))
        if self._work > MAX_EXPRESSION_WORK:
            self._too_much = self._too_much or value
        if self._too_much or not len(i):
            self._place(0.0, width, copies, firsts, strided)
            return
        first = len(self._fixed)
        if per_copy:
            strided += range(len(firsts), len(firsts) + width)
        firsts += [first + component % len(program.outputs) * len(i) for component in range(width)]
        self._fixed += [0.0] * (len(i) * len(program.outputs))
        self._uses.setdefault(program, []).append(BoundExpression(value, first, own))

    def _place_keys(
        self, value: Tween | Keys, width: int, copies: Copies, firsts: list[int], strided: list[int]
    ) -> None:
        inner, sources, by_copy = self._operands, list[int](), list[int]()
        vars(inner).pop("_compiled", None)
        for operand, size in operands(value, width):
            inner._place(operand, size, copies, sources, by_copy)
        count = len(copies.i) if by_copy else 1
        self._work += count * len(sources) * _KEY_WORK * bool(by_copy)
        if self._work + inner._work > MAX_EXPRESSION_WORK:
            self._too_much = self._too_much or value
        if self._too_much:
            self._place(0.0, width, copies, firsts, strided)
            return
        first = len(self._fixed)
        if by_copy:
            strided += range(len(firsts), len(firsts) + width)
        firsts += range(first, first + width * count, count)
        self._fixed += [0.0] * (width * count)
        self._keyed.append(BoundKeys(value, first, copies if by_copy else SINGLE, width, sources, by_copy))

    @cached_property
    def _operands(self) -> "Timeline":
        """Holds the times and values of keys, which would otherwise be copied in every frame."""
        return Timeline(self._duration, self._seed)

    @cached_property
    def _compiled(self) -> _Compiled:
        fixed = np.array(self._fixed, dtype=np.float64)
        varies = np.zeros(len(fixed), dtype=np.bool_)
        tracks, disorders = None, list[Disorder]()
        if self._keyed and not self._too_much:
            parts, disorders = build_tracks(self._keyed, self._operands.at(0), self._duration, self._loop)
            arrays = TrackArrays.joined(parts)
            fixed[arrays.slots] = arrays.first_values
            if len((arrays := arrays.changing()).slots):
                tracks, varies[arrays.slots] = Tracks(arrays), True
        uses = {} if self._too_much else self._uses
        batches = [ProgramBatch(program, each, self._duration, self._seed) for program, each in uses.items()]
        for batch in batches:
            for slots, timed, result in zip(batch.slots, batch.varies, batch.at(0.0), strict=True):
                fixed[slots], varies[slots] = finite(result), timed
        fixed.flags.writeable = False
        animated: list[Tracks | ProgramBatch] = [] if tracks is None else [tracks]
        animated += [batch for batch in batches if any(batch.varies)]
        return _Compiled(fixed, varies, tracks, batches, animated, disorders)


def _changing_values(mover: Tracks | ProgramBatch, times: Floats) -> Floats:
    return np.hstack([result for _, result in mover.changes(times[:, None])])
