# A rabbit hops round a room of flat pictures, in front of some and behind others.
duration: 4
loop: true
background: "#1f3a4d"
camera: {position: [{expr: "0.9 * sin(90 * t)"}, 2.7, 7.4], look_at: [0, 1, 0], fov: 34}
lights:
  - {type: ambient, intensity: 0.6}
  - {type: point, position: [-2.7, 2.2, -1.2], color: "#ffd9a0", intensity: 1.2, range: 9}
objects:
  - type: plane
    size: [16, 12]
    position: [0, 0, 3]
    rotation: [-90, 0, 0]
    material: {texture: assets/floorboards.png, uv_scale: [5, 4]}
  - {type: plane, size: [16, 6], position: [0, 3, -3], material: {color: "#3f8f9b"}}
  - {type: box, size: [16, 0.4, 0.1], position: [0, 0, -3], material: {color: "#fff3dc"}}
  - {type: plane, size: [2.1, 1.5], position: [1.1, 2.1, -2.98], material: {texture: assets/window.png, shading: unlit}}
  - {type: cylinder, radius: 2.2, height: 0.01, position: [0, 0, 0.3], material: {color: "#fff3dc"}}
  - {type: cylinder, radius: 2, height: 0.02, position: [0, 0, 0.3], material: {color: "#4a5ea8"}}

  # One number for `size` is the height.
  - {type: sprite, image: assets/sofa.png, size: 1.4, anchor: bottom, position: [-1.3, 0, -2.3]}
  - {type: sprite, image: assets/lamp.png, size: 2.5, anchor: bottom, position: [-3.3, 0, -1.7]}
  - {type: sprite, image: assets/plant.png, size: 2, anchor: bottom, position: [3.3, 0, -2.1]}
  - {type: sprite, image: assets/table.png, size: 1.25, anchor: bottom, position: [0, 0, 0.6]}
  - {type: sprite, image: assets/plant.png, size: 1.2, anchor: bottom, position: [2.3, 0, 2]}

  - type: group
    position: {expr: "[1.7 * sin(90 * t + 50), 0, 0.3 + 1.4 * cos(90 * t + 50)]"}
    children:
      - type: sprite
        image: assets/hero.png
        sheet: {columns: 4, rows: 2, fps: 16}   # two hops a second
        size: 1.3
        anchor: bottom
        position: [0, {expr: "0.4 * abs(sin(360 * t))"}, 0]
      - type: plane   # its shadow
        size: {expr: "1 - 0.3 * abs(sin(360 * t))"}
        position: [0, 0.02, 0]
        rotation: [-90, 0, 0]
        material: {texture: assets/glow.png, color: black, opacity: 0.6}
