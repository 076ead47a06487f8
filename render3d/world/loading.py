"""From a scene file, a model file or a dict to a Scene. A bare model needs neither pydantic nor yaml."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from render3d.errors import AssetError, Render3dError, log
from render3d.limits import MAX_FPS, MAX_FRAMES, MAX_IMAGE_SIDE, MAX_PATHS, MIN_FPS
from render3d.models.reading import MODEL_SUFFIXES
from render3d.scene import ENVIRONMENTS, QUALITIES, RASTERS, SAMPLE_COUNTS, SCENE_SUFFIXES, UP_AXES
from render3d.scene.colors import parse_color
from render3d.scene.document import Document
from render3d.scene.hints import listed, quoted, suggestion
from render3d.scene.schema.objects.basic import ModelNode
from render3d.scene.schema.root import EnvironmentNode, GroundNode, SceneNode, as_background
from render3d.world.assets import Assets
from render3d.world.context import Context, check_length
from render3d.world.options import VIEWS, Options
from render3d.world.scene import Scene

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

_NO_OPTIONS = Options()


def load_scene(
    source: Source,
    options: Options = _NO_OPTIONS,
    pasted: Sequence[Mapping[str, Any] | None] = (),
    assets: Assets | None = None,
    draft: bool = False,
) -> Scene:
    """Read and check a scene or a model. A Render3dError from here lists the `files` read or sought.

    Each of `pasted` that is not None has a `camera`, and maybe other keys, which replace those of the shot at
    its place. `assets` may come from `Assets.for_reloading`. A `draft` checks and measures only a few frames,
    so its framing may be off.
    """
    if not isinstance(source, str | os.PathLike | Mapping):
        raise Render3dError(f"a scene is a path or a dict, not {type(source).__name__}")
    assets = assets or Assets()
    path = None if isinstance(source, Mapping) else Path(source)
    try:
        check_options(options)
        if options.views:
            options = replace(options, view=options.views[0])
        if path is not None:
            assets.record(path)
        if path is not None and path.suffix.lower() in MODEL_SUFFIXES:
            document = _around_model(path, options, assets)
        elif path is None or path.suffix.lower() in (*SCENE_SUFFIXES, ""):
            document = _read_document(source, options)
        else:
            kinds = f"a scene ({listed(SCENE_SUFFIXES)}) or a model ({listed(MODEL_SUFFIXES)})"
            raise Render3dError(f"{path}: cannot read this kind of file; expected {kinds}")
        assets.expect(document.named_files)
        for each in document.shots or [document]:
            each.root, each.is_draft = _with_options(each.root, options, assets), draft
        for each, keys in zip(document.shots or [document], pasted, strict=False):
            if keys is not None:
                given = _read_document(keys, _NO_OPTIONS).root
                each.root = replace(each.root, **{name: getattr(given, name) for name in keys})
                each.camera_is_given = True
        scene = _build("scene" if path is None else path.stem, document, options, assets)
        for name in ("animation", "up", "variant"):
            # No error, since a batch gives the same options to its scenes and its models.
            if getattr(options, name) is not None and not any(
                "model" in each.graph.context.types for each in scene.shots
            ):
                log.info("%s has no model, so --%s changes nothing", path or "the scene", name)
        return scene
    except Render3dError as error:
        error.files = tuple(dict.fromkeys((*assets.files, *assets.missing, *error.files)))
        raise
    except RecursionError:  # each file is within the limit, but includes add up
        raise Render3dError(f"{path or 'the scene'}: groups and includes are nested too deeply") from None
    except MemoryError:
        pass  # leaving this block frees all that the traceback holds
    failure = Render3dError(f"{path or 'the scene'}: there is not enough memory to load it")
    failure.files = assets.files
    raise failure


def _build(name: str, document: Document, options: Options, assets: Assets) -> Scene:
    scene: Scene
    if document.shots:
        from render3d.world.montage import Montage

        scene = montage = Montage(name, document, options, assets)
        spans = montage.spans
        sounds = [(each, spans[shots[0]].start, spans[shots[-1]].stop) for each, shots in document.audio]
    else:
        context = Context(document, options, assets)
        check_length(context.duration or 0.0, context.fps)
        scene = Scene(name, context)
        sounds = [(document, 0, scene.frame_count)] if document.root.audio else []
    for each, first, stop in sounds:
        from render3d.world.soundtrack import sound_tracks

        scene.audio += tuple(sound_tracks(each, float(first / scene.fps), float(stop / scene.fps)))
    return scene


def _read_document(source: Source, options: Options) -> Document:
    from render3d.scene.loading import load_document

    return load_document(source, options.overrides, options.params, options.root)


def _around_model(path: Path, options: Options, assets: Assets) -> Document:
    """The scene that shows one model, for as long as its chosen clip lasts."""
    model = assets.model(path, options.strict, options.variant)
    if options.variant is not None:
        model.find_variant(options.variant)
    if options.overrides:
        file = str(path).replace("${", "$${")  # no param is meant
        node = {"type": "model", "name": path.stem, "file": file}
        document = _read_document({"objects": [node]}, replace(options, params=()))
    else:
        document = Document(SceneNode(objects=(ModelNode(name=path.stem, file=path),)))
    if options.size and not any(each.lstrip().startswith("size") for each in options.overrides):
        # A model has no shape of its own to keep in view.
        (width, height), own_height = options.size, document.root.size[1]
        document.root = replace(document.root, size=(max(width * own_height // height, 1), own_height))
    written = (each.animation for each in document.root.objects if isinstance(each, ModelNode))
    wanted = next(written, None) if options.animation is None else options.animation
    if wanted is None:
        if model.clips and options.turntable is None:
            log.info("%s is in its rest pose; --animation plays a clip, and `info` lists them", path.name)
    elif document.root.duration is None:
        document.root = replace(document.root, duration=model.clips[model.find_clip(wanted)].duration or None)
    return document


def _with_options(root: SceneNode, options: Options, assets: Assets) -> SceneNode:
    """The root with the options applied, but for size, rate and duration: the Context needs both values."""
    changes: dict[str, Any] = {
        name: getattr(options, name) for name in ("samples", "raster", "quality", "paths")
    }
    if options.ground:
        changes["ground"] = root.ground or GroundNode()
    if options.environment is not None:
        image = _environment_image(options.environment, options.root, assets)
        changes["environment"] = replace(root.environment or EnvironmentNode(), image=image)
    if options.background is not None and options.background.lower() == "environment":
        changes["background"] = as_background(options.background)
    elif options.background is not None:
        try:
            changes["background"] = parse_color(options.background)
        except ValueError as error:
            raise Render3dError(f"--background: {error}") from None
    return replace(root, **{name: value for name, value in changes.items() if value is not None})


def _environment_image(written: str, root_folder: str, assets: Assets) -> Path | str:
    """What --environment names. A file is read here, so that its faults are not laid to the scene."""
    if written.lower() in ENVIRONMENTS:
        return written.lower()
    path = Path(written)
    if root_folder and path.is_absolute():
        path = Path(root_folder, *path.parts[1:])
    if not path.suffix and not os.path.isfile(path):  # noqa: PTH113 (never raises)
        hint = suggestion(written, ENVIRONMENTS)
        raise Render3dError(f"--environment: {quoted(written)} is neither built in nor a file; {hint}")
    try:
        assets.panorama(path)
    except AssetError as error:
        raise AssetError(f"--environment: {error}") from None
    return path


def check_options(options: Options) -> None:
    choices: dict[str, Collection[object]] = {
        "samples": SAMPLE_COUNTS,
        "raster": RASTERS,
        "quality": QUALITIES,
        "view": VIEWS,
        "up": UP_AXES,
    }
    for name, known in choices.items():
        if (value := getattr(options, name)) is not None and value not in known:
            raise Render3dError(f"--{name}: expected {listed(map(str, known))}, not {quoted(str(value))}")
    if options.size is not None and not all(1 <= side <= MAX_IMAGE_SIDE for side in options.size):
        raise Render3dError(f"--size: each side must be from 1 to {MAX_IMAGE_SIDE:,} pixels")
    if options.paths is not None and not (type(options.paths) is int and 1 <= options.paths <= MAX_PATHS):
        raise Render3dError(f"--paths: expected a whole number from 1 to {MAX_PATHS:,}")
    if options.fps is not None and not MIN_FPS <= options.fps <= MAX_FPS:
        raise Render3dError(f"--fps: expected from {MIN_FPS} to {MAX_FPS:,} frames a second")
    if options.turntable is not None and not 0 < options.turntable <= MAX_FRAMES:
        raise Render3dError(f"--turntable: expected more than 0 and at most {MAX_FRAMES:,} seconds")
