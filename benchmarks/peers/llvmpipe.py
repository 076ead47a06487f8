"""Draws a workload with OpenGL: `python -m benchmarks.peers.llvmpipe ARRAYS.npz`.

It prints its renderer and the ways in which it can draw the workload. Then it answers each line of JSON,
`[way, frames, file or null]`, once those frames are drawn, resolved and read back.
"""

import json
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import moderngl
import numpy as np

from benchmarks.peers import shaders

Arrays = Mapping[str, Any]
Draw = Callable[[int], None]

_SAMPLES = 4
_ANISOTROPY = 16  # as far as render3d's probes reach
_SRGB8_ALPHA8 = 0x8C43
_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_SQUARE = np.array([0, 1, 2, 0, 2, 3], np.uint32)


def _program(gl: Any, arrays: Arrays, vertex: str, fragment: str, prefix: str) -> Any:
    start = shaders.VERSION + prefix + shaders.LIGHT
    program = gl.program(vertex_shader=start + vertex, fragment_shader=start + fragment)
    for name in program:
        if isinstance(program[name], moderngl.Uniform) and name in arrays:
            _set(program, name, arrays[name])
    return program


def _set(program: Any, name: str, value: Any) -> None:
    program[name].write(np.asarray(value, np.float32).T.tobytes())


def _vertices(gl: Any, program: Any, attributes: Arrays, indices: Any) -> Any:
    columns = [np.reshape(values, (len(values), -1)) for values in attributes.values()]
    layout = " ".join(f"{column.shape[1]}f" for column in columns)
    buffer = gl.buffer(np.hstack(columns).astype(np.float32).tobytes())
    return gl.vertex_array(program, [(buffer, layout, *attributes)], indices)


def _at_corners(attributes: Arrays) -> dict[str, Any]:
    """Four vertices a piece. llvmpipe draws small instances far slower than this."""
    repeated = {name: np.repeat(values, 4, axis=0) for name, values in attributes.items()}
    return repeated | {"corner": np.tile(_CORNERS, (len(repeated["color"]) // 4, 1))}


def _squares(count: int) -> Any:
    return 4 * np.arange(count, dtype=np.uint32)[:, None] + _SQUARE


def _mesh(gl: Any, arrays: Arrays, conversion: str) -> Draw:
    textured = "texture" in arrays
    prefix = "#define TEXTURED\n" * textured + shaders.CONVERSIONS[conversion]
    program = _program(gl, arrays, shaders.MESH_VERTEX, shaders.MESH_FRAGMENT, prefix)
    attributes = {"position": arrays["positions"], "normal": arrays["normals"]}
    texture = None
    if textured:
        attributes["uv"] = arrays["uvs"]
        texture = gl.texture(
            arrays["texture"].shape[1::-1], 4, arrays["texture"].tobytes(), internal_format=_SRGB8_ALPHA8
        )
        texture.build_mipmaps()  # which also turns trilinear filtering on
        texture.anisotropy = _ANISOTROPY
    mesh = _vertices(gl, program, attributes, gl.buffer(arrays["faces"].astype(np.uint32).tobytes()))
    gl.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    gl.front_face = "cw"  # the picture is upside down

    def draw(frame: int) -> None:
        matrix = arrays["matrices"][frame]
        _set(program, "projection", arrays["projection"] @ matrix)
        _set(program, "to_sun", arrays["to_sun"] @ matrix[:3, :3])
        if texture:
            texture.use()
        mesh.render()

    return draw


def _confetti(gl: Any, arrays: Arrays) -> Draw:
    conversion = shaders.CONVERSIONS["polynomial"]
    program = _program(gl, arrays, shaders.CONFETTI_VERTEX, shaders.CONFETTI_FRAGMENT, conversion)
    names = ("velocity", "flight", "orientation", "spin", "color")
    attributes = _at_corners({name: arrays[name] for name in names})
    attributes["corner"] *= np.repeat(arrays["side"], 4)[:, None]
    pieces = _vertices(gl, program, attributes, gl.buffer(_squares(len(arrays["side"]))))
    gl.enable(moderngl.DEPTH_TEST)

    def draw(frame: int) -> None:
        _set(program, "age", arrays["age"] + frame / arrays["fps"])
        pieces.render()

    return draw


def _discs(gl: Any, arrays: Arrays, points: bool) -> Draw:
    program = _program(gl, arrays, shaders.DISC_VERTEX, shaders.DISC_FRAGMENT, "#define POINTS\n" * points)
    attributes = {name: arrays[name] for name in ("center", "spin", "radius", "color")}
    count = len(arrays["spin"])
    corners = np.arange(count, dtype=np.uint32) if points else _squares(count)
    indices = gl.buffer(corners, dynamic=True)
    discs = _vertices(gl, program, attributes if points else _at_corners(attributes), indices)
    x, y, z, spin = np.array([*arrays["center"].T, arrays["spin"]], np.float32)
    forward = arrays["projection"][3, :3].tolist()
    gl.enable(moderngl.BLEND | moderngl.PROGRAM_POINT_SIZE)

    def draw(frame: int) -> None:
        time = frame / float(arrays["fps"])
        sine, cosine = np.sin(spin * time), np.cos(spin * time)
        depth = (x * cosine + z * sine) * forward[0] + y * forward[1] + (z * cosine - x * sine) * forward[2]
        indices.write(corners.take(np.argsort(-depth), axis=0))
        _set(program, "time", time)
        discs.render(moderngl.POINTS if points else moderngl.TRIANGLES)

    return draw


def _ways(arrays: Arrays) -> dict[str, Callable[[Any, Arrays], Draw]]:
    if arrays["kind"] == "discs":
        return {"points": partial(_discs, points=True), "squares": partial(_discs, points=False)}
    if arrays["kind"] == "confetti":
        return {"vertex shader": _confetti}
    return {name: partial(_mesh, conversion=name) for name in shaders.CONVERSIONS}


def main() -> None:
    arrays = dict(np.load(sys.argv[1]))
    gl = moderngl.create_standalone_context(backend="egl")  # type: ignore[arg-type]
    size = width, height = tuple(arrays["size"].tolist())
    target = resolved = gl.framebuffer(gl.renderbuffer(size))
    # Discs are sorted and smooth their own rims, so they pay for neither depth nor samples.
    if arrays["kind"] != "discs":
        depth = gl.depth_renderbuffer(size, samples=_SAMPLES)
        target = gl.framebuffer(gl.renderbuffer(size, samples=_SAMPLES), depth)
    pixels = np.empty((height, width, 4), np.uint8)
    ways = {name: build(gl, arrays) for name, build in _ways(arrays).items()}
    print(json.dumps([f"{gl.info['GL_RENDERER']}, {gl.info['GL_VERSION']}", list(ways)]), flush=True)
    for line in sys.stdin:
        way, frames, file = json.loads(line)
        for frame in frames:
            target.use()
            target.clear(*arrays["background"])
            ways[way](frame)
            if target is not resolved:
                gl.copy_framebuffer(resolved, target)
            resolved.read_into(pixels, components=4)
        if file:
            np.save(file, pixels)
        print("done", flush=True)


if __name__ == "__main__":
    main()
