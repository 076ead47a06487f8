# A maze adrift among stars, with a rabbit, a crate, a ring of particles, confetti and text.
duration: 4
loop: true
background: {gradient: ["#070a1f", "#2a1650"]}
camera: {orbit: {azimuth: {expr: "24 + 12 * sin(90 * t)"}, elevation: 23, distance: 18}, look_at: [0, 0.5, 0], fov: 31}
lights:
  - {type: ambient, color: "#a9b4ff", intensity: 0.4}
  - {type: sun, direction: [1.2, -2, -1.2], color: "#fff0d8", intensity: 1.05, shadows: true}
objects:
  - {type: starfield, count: 9000, extent: 120, radius: [0.02, 0.07], near_fade: 25}
  - type: particles
    count: 900
    volume: shell
    extent: [14.5, 0.2, 14.5]
    position: [0, -0.1, 0]
    radius: [0.02, 0.06]
    spin: 90

  - type: maze
    map:
      - "#########"
      - "#...#...#"
      - "#.#...#.#"
      - "#.......#"
      - "##.....##"
      - "#.......#"
      - "#.#...#.#"
      - "#.#.....#"
      - "####.####"
    height: 0.55
    walls: {texture: assets/stone.png, color: "#b9b2ff"}
    floor: {texture: assets/floorboards.png}
    position: [-4.5, 0, -4.5]
  - {type: box, size: [9.3, 0.4, 9.3], position: [0, -0.21, 0], material: {color: "#39406b"}}
  - {type: box, size: 1.4, position: [0, 0.7, 0], rotation: [0, -12, 0], material: {texture: assets/crate.png}}
  - type: sprite
    image: assets/hero.png
    sheet: {columns: 4, rows: 2, fps: 8}
    size: 1.9
    anchor: bottom
    position: [0, {expr: "1.4 + 0.7 * abs(sin(180 * t))"}, 0]
  - type: group
    count: 4
    rotation: [0, {expr: "90 * i"}, 0]
    children:
      - {type: sphere, radius: 0.42, position: [4, 0.97, 4], material: {color: "#ffc46b", metallic: 0.4, roughness: 0.3}}

  - type: confetti
    count: 160
    bursts: [0, 2]
    position: [0, 0.1, -1]
    height: 4
    spread: 18
    variation: 0.15
    size: [0.11, 0.18]
    colors: ["#ff4d7e", "#ffd23f", "#2ee6c5", "#4da3ff", white]
    material: {shading: unlit}
  - {type: text, text: render3d, overlay: [0.05, 0.11], align: left, size: 60}
  - {type: text, text: from YAML to video, overlay: [0.052, 0.19], align: left, size: 24, material: {color: "#a9b4ff"}}
