# An affine texture warps as each corner of its quad follows a circle.
# The texture is translucent, yet the shared edge shows only where `edges` draws it.
duration: 4
loop: true
background: {image: assets/dusk.png}
camera: {position: [0, 0, 5], look_at: [0, 0, 0], ortho: 4}
objects:
  - &quad
    type: mesh
    position: [-1.7, 0.15, 0]
    vertices:
      - {expr: "[-1.1 + 0.3 * cos(90 * t), -1.1 + 0.3 * sin(90 * t), 0]"}
      - {expr: "[1.1 + 0.3 * sin(180 * t), -1.1 + 0.3 * cos(180 * t), 0]"}
      - {expr: "[1.1 - 0.3 * cos(180 * t), 1.1 + 0.3 * sin(180 * t), 0]"}
      - {expr: "[-1.1 - 0.3 * sin(90 * t), 1.1 + 0.3 * cos(90 * t), 0]"}
    faces: [[0, 1, 2], [0, 2, 3]]
    uvs: [[0, 1], [1, 1], [1, 0], [0, 0]]
    material: &rings {texture: assets/atlas.png, region: [512, 0, 512, 512], mapping: affine, shading: unlit}
  - <<: *quad
    position: [1.7, 0.15, 0]
    material: {<<: *rings, edges: {mode: all, color: "#7ff0e0", width: 3}}
  - {type: text, text: plain, overlay: [0.26, 0.91], size: 30}
  - {type: text, text: "edges: {mode: all}", overlay: [0.74, 0.91], size: 30}
