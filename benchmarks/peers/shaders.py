"""GLSL for render3d's lighting, with each way of converting linear light to sRGB."""

import numpy as np

VERSION = "#version 330\n"


def _polynomial(variable: str, x: np.ndarray, y: np.ndarray, degree: int) -> str:
    highest, *others = np.polyfit(x, y, degree)
    text = f"{highest:.7f}"
    for coefficient in others:
        text = f"({text}) * {variable} + {coefficient:.7f}"
    return text


_SRGB = np.linspace(0.08, 1, 256)
_LINEAR = ((_SRGB + 0.055) / 1.055) ** 2.4

CONVERSIONS = {
    "pow": "vec3 encode(vec3 c) { return 1.055 * pow(c, vec3(1 / 2.4)) - 0.055; }",
    "polynomial": f"""
        vec3 encode(vec3 c) {{ vec3 r = sqrt(c); return {_polynomial("r", np.sqrt(_LINEAR), _SRGB, 3)}; }}
    """,
}

LIGHT = """
    uniform vec3 ambient, sun, to_sun;
    vec3 light(vec3 normal) { return ambient + sun * max(dot(normal, to_sun), 0); }
"""

# The sun is turned into the model's axes, which spares turning each normal.
MESH_VERTEX = """
    uniform mat4 projection;
    in vec3 position, normal; out vec3 facing;
    #ifdef TEXTURED
    in vec2 uv; out vec2 place;
    #endif
    void main() {
        gl_Position = projection * vec4(position, 1);
        facing = normal;
        #ifdef TEXTURED
        place = uv;
        #endif
    }
"""
MESH_FRAGMENT = """
    in vec3 facing; out vec4 pixel;
    #ifdef TEXTURED
    uniform sampler2D image; in vec2 place;
    #define COLOR texture(image, place).rgb
    #else
    uniform vec3 color;
    #define COLOR color
    #endif
    void main() { pixel = vec4(encode(COLOR * light(normalize(facing))), 1); }
"""

# A piece is flat, so it is lit at its corners and the fragment shader only copies.
CONFETTI_VERTEX = """
    uniform mat4 projection; uniform vec3 eye; uniform float age;
    in vec2 corner; in vec3 velocity, orientation, spin, color; in vec4 flight;
    flat out vec3 shade;
    void main() {
        float flown = min(flight.y, age), fallen = age - flown;
        vec3 center = velocity * (flown + sin(flight.w * fallen) / flight.w);
        center.y = (velocity.y - 0.5 * flight.x * flown) * flown - flight.z * fallen;
        vec3 s = sin(orientation + spin * age), c = cos(orientation + spin * age);
        vec3 across = vec3(c.z * c.y, s.z * c.y, -s.y);
        vec3 up = vec3(c.z * s.y * s.x - s.z * c.x, s.z * s.y * s.x + c.z * c.x, c.y * s.x);
        vec3 normal = cross(across, up);
        shade = encode(color * light(faceforward(normal, center - eye, normal)));
        gl_Position = projection * vec4(center + corner.x * across + corner.y * up, 1);
    }
"""
CONFETTI_FRAGMENT = "flat in vec3 shade; out vec4 pixel; void main() { pixel = vec4(shade, 1); }"

# A disc is a point or a square, just large enough for its soft rim.
DISC_VERTEX = """
    uniform mat4 projection; uniform float time, zoom; uniform vec2 size;
    in vec3 center; in float spin, radius; in vec4 color;
    flat out vec4 tint; flat out vec3 circle;
    #ifndef POINTS
    in vec2 corner;
    #endif
    void main() {
        float s = sin(spin * time), c = cos(spin * time);
        vec4 clip = projection * vec4(center.x * c + center.z * s, center.y, center.z * c - center.x * s, 1);
        float reach = radius * zoom / clip.w + 0.5;
        gl_Position = vec4(clip.xy / clip.w, 0, 1);
        circle = vec3((gl_Position.xy + 1) * size / 2, reach);
        tint = color;
        #ifdef POINTS
        gl_PointSize = 2 * reach;
        #else
        gl_Position.xy += corner * reach * 4 / size;
        #endif
    }
"""
DISC_FRAGMENT = """
    flat in vec4 tint; flat in vec3 circle; out vec4 pixel;
    void main() {
        pixel = vec4(tint.rgb, tint.a * clamp(circle.z - distance(gl_FragCoord.xy, circle.xy), 0, 1));
    }
"""
