"""Writes and removes the files of a baseline."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from render3d.errors import OutputError
from render3d.golden.baseline import (
    DEFAULT_STORE,
    Baseline,
    PictureKey,
    Store,
    frames_to_store,
    picture_path,
    previews_path,
    small_png,
    stored_picture,
)
from render3d.golden.outcome import FrameResult
from render3d.golden.previews import encode_preview, pack_previews, read_previews
from render3d.golden.subject import Subject
from render3d.numeric.arrays import Pixels
from render3d.output.ownership import not_ours
from render3d.output.staging import as_write_error, refuse_special_file, scratch_folder


def record(
    subject: Subject,
    results: Sequence[FrameResult],
    path: Path,
    old: Baseline | None,
    store: Store | None,
    force: bool,
) -> None:
    """Record `results`, and keep the record of other frames. Files that are already right are not touched.

    All is written aside and then renamed, the JSON file last, so that a failed write changes nothing.
    """
    if old is not None and not force:
        _refuse_to_take_over(subject, old, path)
    new, archive = _new_baseline(subject, results, path, old, store)
    ours = unchanged_files(path, old) if old else set()

    def is_right(key: PictureKey) -> bool:
        is_same = old is not None and old.size == new.size and old.hash_of(key) == new.hash_of(key)
        return is_same and picture_path(path, key) in ours

    with as_write_error(path), scratch_folder(path) as aside:

        def write(key: PictureKey, pixels: Pixels) -> Path:
            target = picture_path(path, key)
            (aside / target.name).write_bytes(small_png(pixels))
            return target

        with closing(subject.draw([key for key in new.stored if not is_right(key)], write)) as written:
            targets = list(written)
        for target, content in ((previews_path(path), archive), (path, new.to_json())):
            if content:
                (aside / target.name).write_bytes(content)
                targets.append(target)
        for target in targets:
            refuse_special_file(target)
        # A file that already has its new bytes is what a killed update leaves, and is no loss.
        targets = [target for target in targets if not _has_same_bytes(target, aside / target.name)]
        for target in targets:
            if target.exists() and target.stat().st_size and target not in ours and not force:
                raise not_ours(target)
        for target in targets:
            (aside / target.name).replace(target)
        for unused in ours - listed_files(path, new):
            unused.unlink(missing_ok=True)


def listed_files(path: Path, baseline: Baseline) -> set[Path]:
    """The JSON file and every file that it refers to."""
    previews = [previews_path(path)] if baseline.previews else []
    return {path, *previews, *(picture_path(path, key) for key in baseline.stored)}


def unchanged_files(path: Path, baseline: Baseline) -> set[Path]:
    """Those of `listed_files` that are as render3d wrote them. Only these may be replaced or removed."""
    files = {
        picture_path(path, key) for key in baseline.stored if stored_picture(path, baseline, key) is not None
    }
    if baseline.previews and read_previews(path, baseline) is not None:
        files.add(previews_path(path))
    return files if baseline.edited else files | {path}


def source_path(source: str, folder: str, paths: Any = os.path) -> str:
    """The way from a baseline's folder to its source, with forward slashes."""
    try:
        way = paths.relpath(source, folder)
    except ValueError:  # no relative path leads to another drive
        way = paths.abspath(source)
    return str(way).replace(paths.sep, "/")


def _new_baseline(
    subject: Subject, results: Sequence[FrameResult], path: Path, old: Baseline | None, store: Store | None
) -> tuple[Baseline, bytes]:
    """The baseline, and the bytes of its previews file, which are empty if it needs none."""
    drawn = {result.key: result.digest for result in results if isinstance(result.key, int)}
    shape = subject.size, subject.frame_count, subject.fps
    kept = old if old and (old.size, old.frame_count, old.fps) == shape else None
    hashes = dict(sorted({**(kept.hashes if kept else {}), **drawn}.items()))
    store = store or (old.store if old else DEFAULT_STORE)
    pictures = tuple(
        frame
        for frame in frames_to_store(list(hashes), store)
        if frame in drawn or (kept and stored_picture(path, kept, frame) is not None)
    )
    previews = _recorded_previews(path, kept, skip=drawn) if kept else {}
    previews |= {result.digest: result.preview.actual for result in results if result.preview}
    unstored = [hashes[frame] for frame in sorted(hashes.keys() - set(pictures))]
    needed = {digest: previews[digest] for digest in unstored if digest in previews}
    archive = pack_previews(needed) if needed else b""
    baseline = Baseline(
        *shape,
        hashes=hashes,
        pictures=pictures,
        store=store,
        source=source_path(str(subject.source), str(path.parent)) if subject.source else None,
        options=subject.options,
        # A baseline that once held every frame goes on asking for them all.
        partial=len(hashes) < subject.frame_count and (old is None or old.partial),
        previews=hashlib.sha256(archive).hexdigest() if archive else None,
        sides={result.key: result.digest for result in results if isinstance(result.key, str)},
        model=subject.model.recorded if subject.model else None,
        scene_models={name: facts.recorded for name, facts in subject.scene_models.items()},
    )
    return baseline, archive


def _recorded_previews(path: Path, old: Baseline, skip: Mapping[int, str]) -> dict[str, bytes]:
    previews = read_previews(path, old) or {}
    for frame in old.pictures:
        if frame not in skip and (pixels := stored_picture(path, old, frame)) is not None:
            previews[old.hashes[frame]] = encode_preview(pixels)
    return previews


def _has_same_bytes(target: Path, draft: Path) -> bool:
    is_same_size = target.exists() and target.stat().st_size == draft.stat().st_size
    return is_same_size and target.read_bytes() == draft.read_bytes()


def _refuse_to_take_over(subject: Subject, old: Baseline, path: Path) -> None:
    if old.source is None or subject.source is None:
        return
    owner = Path(os.path.normpath(path.parent.absolute() / old.source))
    if os.path.exists(owner) and not owner.samefile(subject.source):  # noqa: PTH110 (never raises)
        raise OutputError(
            f"{path} is the baseline of {owner}; give {subject.source} another --golden, or add --force"
        )
