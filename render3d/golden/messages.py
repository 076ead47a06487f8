"""The sentences that say how a subject differs from its baseline."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from render3d.compare.result import name_frames
from render3d.golden.baseline import FORMAT, Baseline, picture_path, previews_path
from render3d.golden.outcome import FrameResult, Outcome
from render3d.golden.subject import Subject
from render3d.version import __version__

_MOST_MODEL_CHANGES = 20
_STANDS_OUT = 2  # times the change of the worst measured frame


def faults(outcome: Outcome, subject: Subject, old: Baseline, path: Path, previews_lost: bool) -> list[str]:
    """Every reason to fail. None means that the check passes."""
    found = [*_shape_faults(old, subject), *_model_faults(old, subject)]
    if old.size == subject.size:
        found += [*_frame_faults(outcome, subject), *_side_faults(outcome)]
    if (new := outcome.frames_that_are("new")) and old.frame_count == subject.frame_count:
        found.append(f"the baseline has no record of {name_frames(new)}")
    if outcome.sides_that_are("new") and old.format == FORMAT:
        found.append("the baseline has no record of the model's sides")
    lost = [picture_path(path, each.key) for each in (*outcome.frames, *outcome.sides) if each.picture_lost]
    if lost := lost + [previews_path(path)] * previews_lost:
        others = f", as are {len(lost) - 1} more" if len(lost) > 1 else ""
        found.append(f"{lost[0]} is missing or is not the file recorded{others}")
    return found


def notes(subject: Subject, old: Baseline, failed: bool) -> list[str]:
    """What the baseline cannot check and, after a failure, what may explain it besides the scene."""
    found = []
    if subject.model is not None and old.format < FORMAT:
        found.append("this older baseline lacks the model's sides, bounds and materials; an update adds them")
    if subject.scene_models and old.format < FORMAT:
        found.append("this older baseline lacks the models' bounds and materials; an update adds them")
    if failed and old.version != __version__:
        found.append(f"the baseline was recorded by render3d {old.version}, and this is {__version__}")
    if failed and old.options != subject.options:
        before, now = (options or "no options" for options in (old.options, subject.options))
        found.append(f"the baseline was recorded with {before}, and this run has {now}")
    return found


def _shape_faults(old: Baseline, subject: Subject) -> list[str]:
    facts = (
        ("size", "{}x{}".format(*subject.size), "{}x{}".format(*old.size)),
        ("frame count", subject.frame_count, old.frame_count),
        ("frame rate", subject.fps or old.fps, old.fps or subject.fps),
    )
    return [f"the {what} is {now}, not {before}" for what, now, before in facts if now != before]


def _model_faults(old: Baseline, subject: Subject) -> list[str]:
    if old.format < FORMAT:
        return []
    if subject.model is None:
        changes = list(_scene_model_changes(old, subject))
    elif old.model is None:
        return ["the baseline has no record of the model's bounds, counts and materials"]
    else:
        changes = subject.model.changes_from(old.model)
    if (rest := len(changes) - _MOST_MODEL_CHANGES) > 1:
        return [*changes[:_MOST_MODEL_CHANGES], f"and {rest} more changes to the model"]
    return changes


def _scene_model_changes(old: Baseline, subject: Subject) -> Iterator[str]:
    gone = [name for name in old.scene_models if name not in subject.scene_models]
    for name, facts in subject.scene_models.items():
        if name in old.scene_models or gone:
            # A file that was only renamed changes nothing.
            recorded = old.scene_models[name if name in old.scene_models else gone.pop(0)]
            yield from (f"{name}: {change}" for change in facts.changes_from(recorded))
        else:
            yield f"the baseline has no record of {name}"
    yield from (f"{name} is no longer in the scene" for name in gone)


def _frame_faults(outcome: Outcome, subject: Subject) -> Iterator[str]:
    changed = outcome.frames_that_are("changed", "unchecked")
    worst = _worst(outcome.frames)
    if changed and (subject.frame_count > 1 or worst is None):
        yield f"{name_frames(changed)} changed ({len(changed)} of {len(outcome.frames)})"
    if worst is not None:
        yield f"frame {worst.key}: {worst.comparison}" if subject.frame_count > 1 else str(worst.comparison)
    if len(changed) > 1:
        most = max((frame for frame in outcome.frames if not frame.ok), key=lambda frame: frame.change or 0)
        if most.comparison is None and (most.change or 0) > _STANDS_OUT * ((worst and worst.change) or 0):
            yield f"by the previews, frame {most.key} changed most"
    if unchecked := outcome.frames_that_are("unchecked"):
        yield (
            f"the tolerance cannot apply to {name_frames(unchecked)}, with no stored picture to measure "
            "against; record with --store all"
        )


def _side_faults(outcome: Outcome) -> Iterator[str]:
    if changed := outcome.sides_that_are("changed", "unchecked"):
        yield f"changed sides: {', '.join(changed)}"
    if worst := _worst(outcome.sides):
        yield f"{worst.key}: {worst.comparison}"


def _worst(results: Sequence[FrameResult]) -> FrameResult | None:
    """Of the changed frames that could be measured."""
    measured = [
        (result.comparison.severity, result)
        for result in results
        if result.comparison is not None and not result.ok
    ]
    return max(measured, key=lambda pair: pair[0])[1] if measured else None
