# A rabbit hops round a room of flat pictures, in front of some and behind others.
duration: 4
loop: true
camera: {position: [{expr: "1.1 * sin(90 * t)"}, 2.5, 10], look_at: [0, 1.2, 0], fov: 24}
lights:
  - {type: ambient, color: "#d4d8f0", intensity: 0.45}
  - {type: point, position: [-3.2, 2.2, -1.6], color: "#ffbf8a", intensity: 1.4, range: 7}
  - {type: spot, position: [0, 7, 2], angle: 30, softness: 1, color: "#ffe2bd", intensity: 0.6}
objects:
  - {type: plane, size: [16, 12], position: [0, 0, 3], rotation: [-90, 0, 0], material: {texture: assets/floorboards.png, uv_scale: [5, 4]}}
  - {type: plane, size: [16, 6], position: [0, 3, -3], material: &paint {color: "#2f6078"}}
  - {type: box, size: [16, 1, 0.1], position: [0, 0.5, -3], material: {<<: *paint, normal_map: assets/reeds.png, uv_scale: 8}}
  - {type: plane, size: 1.9, position: [1.7, 2.2, -2.98], material: {texture: assets/window.png, shading: unlit}}
  - {type: torus, radius: 0.95, tube: 0.04, position: [1.7, 2.2, -2.98], rotation: [90, 0, 0], material: {color: "#e8b866"}}
  - {type: cylinder, radius: 2.3, height: 0.01, position: [0, 0, 0.3], material: {color: "#5f8296"}}
  - {type: sprite, image: assets/glow.png, size: 2.4, position: [-3.3, 2.2, -2], material: {color: "#8a5a28", blend: add}}

  # A sprite for each row. One number for `size` is the height.
  - type: group
    rows:
      - {name: sofa, at: [-1.1, 0, -2.2], height: 1.45, shadow: [4.2, 1.6]}
      - {name: lamp, at: [-3.3, 0, -1.9], height: 2.6, shadow: [1, 0.8]}
      - {name: plant, at: [3.5, 0, -2], height: 2.3, shadow: [1.3, 1]}
      - {name: table, at: [0, 0, 0.5], height: 1.1, shadow: [1.8, 1.5]}
    position: {expr: at}
    children:
      - {type: sprite, image: "assets/${name}.png", size: {expr: height}, anchor: bottom}
      - &shadow
        type: plane
        size: {expr: shadow}
        position: [0, 0.02, 0]
        rotation: [-90, 0, 0]
        material: {texture: assets/glow.png, color: black, opacity: 0.55}

  - type: group
    position: {expr: "[1.7 * sin(90 * t + 50), 0, 0.3 + 1.4 * cos(90 * t + 50)]"}
    children:
      - type: sprite
        image: assets/hero.png
        sheet: {columns: 4, rows: 2, fps: 16}   # two hops a second
        size: 1.2
        anchor: bottom
        position: [0, {expr: "0.4 * abs(sin(360 * t))"}, 0]
      - {<<: *shadow, size: {expr: "1 - 0.3 * abs(sin(360 * t))"}}
