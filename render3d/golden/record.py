"""Writing a baseline."""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from render3d.errors import OutputError
from render3d.golden.baseline import (
    DEFAULT_STORE,
    Baseline,
    Store,
    frames_to_store,
    picture_path,
    small_png,
    stored_picture,
)
from render3d.golden.subject import Subject
from render3d.numeric.arrays import Pixels
from render3d.output.staging import blaming, refuse_special_file, scratch_folder


def record(
    subject: Subject, drawn: Mapping[int, str], path: Path, old: Baseline | None, store: Store | None
) -> None:
    """Record the hashes in `drawn`. Pictures that are already right are not touched.

    All is written aside and then renamed, the JSON file last, so that a failed write changes nothing.
    """
    if old is not None:
        _refuse_to_take_over(subject, old, path)
    before = old.pictures if old else ()
    same_shape = old and (old.size, old.frame_count, old.fps) == (
        subject.size,
        subject.frame_count,
        subject.fps,
    )
    hashes = {**old.hashes, **drawn} if old and same_shape else drawn
    store = store or (old.store if old else DEFAULT_STORE)

    def is_right(frame: int) -> bool:
        unchanged = old is not None and old.size == subject.size and old.hashes.get(frame) == hashes[frame]
        return old is not None and unchanged and stored_picture(path, old, frame) is not None

    wanted = frames_to_store(sorted(hashes), store)
    kept = [frame for frame in wanted if is_right(frame)]
    fresh = sorted(drawn.keys() & set(wanted) - set(kept))
    new = Baseline(
        size=subject.size,
        frame_count=subject.frame_count,
        fps=subject.fps,
        hashes=hashes,
        pictures=tuple(sorted(kept + fresh)),
        store=store,
        source=Path(os.path.relpath(subject.source, path.parent)).as_posix() if subject.source else None,
        options=subject.options,
    )
    targets = [*(picture_path(path, frame) for frame in fresh), path]
    with blaming(path), scratch_folder(path) as aside:

        def write(frame: int, pixels: Pixels) -> int:
            return (aside / picture_path(path, frame).name).write_bytes(small_png(pixels))

        for target in targets:
            refuse_special_file(target)
        if fresh:
            with closing(subject.draw(fresh, write)) as written:
                list(written)
        (aside / path.name).write_bytes(new.to_json())
        for target in targets:
            (aside / target.name).replace(target)
        for frame in set(before) - set(new.pictures):
            picture_path(path, frame).unlink(missing_ok=True)


def _refuse_to_take_over(subject: Subject, old: Baseline, path: Path) -> None:
    if old.source is None or subject.source is None:
        return
    owner = Path(os.path.normpath(path.parent.absolute() / old.source))
    if owner.exists() and not owner.samefile(subject.source):
        raise OutputError(
            f"{path} is the baseline of {owner}; remove it, or give {subject.source} another --golden"
        )
