# A maze adrift among stars, in a ring of particles. The rabbit has found its middle.
duration: 4
loop: true
background: {gradient: ["#0b0d2e", "#4a3470"]}
camera: {orbit: {azimuth: {expr: "38 + 9 * sin(90 * t)"}, elevation: 33, distance: 34}, look_at: [0, -0.5, 0], fov: 17.5}
environment: {image: sunset, intensity: 0.85, rotation: 330}
bloom: 0.4
lights:
  - {type: ambient, color: "#8f7fff", intensity: 0.15}
  - {type: point, position: [0, 1.6, 0], color: "#ffb060", intensity: 2.2, range: 5}
objects:
  - {type: starfield, count: 30000, extent: 160, radius: [0.015, 0.06], near_fade: 70}
  - type: particles
    count: 2400
    volume: shell
    extent: [14.5, 0.1, 14.5]
    position: [0, -0.6, 0]
    radius: [0.006, 0.024]
    spin: 90
    colors: ["#ffd27a", "#fff6ea"]
  - type: maze
    map:
      - "###############"
      - "#.....#.#.....#"
      - "###.###.###.###"
      - "#...#.#...#...#"
      - "###.#.#.#.###.#"
      - "#.............#"
      - "#####.....#####"
      - "#.#.........#.#"
      - "#.###.....###.#"
      - "#...........#.#"
      - "#.###.#####.#.#"
      - "#.#...#.....#.#"
      - "###.#.###.###.#"
      - "#...#.#.......#"
      - "#######.#######"
    cell: 0.6
    height: 0.5
    position: [-4.5, 0, -4.5]
    walls: {color: "#fff0dc"}
    floor: {color: "#77708a"}
  - {type: box, size: [9.5, 0.4, 9.5], radius: 0.08, position: [0, -0.21, 0], material: {color: "#77708a"}}
  - type: torus
    radius: 1.35
    tube: 0.04
    position: [0, 1.45, 0]
    rotation: [90, 38, 0]
    material: {emissive: "#ffc27a", emissive_strength: 8}
  - type: sprite
    image: assets/hero.png
    sheet: {columns: 4, rows: 2, fps: 8}
    size: 1.9
    anchor: bottom
    position: [0, {expr: "0.3 + 0.5 * abs(sin(180 * t))"}, 0]
  - {type: text, text: render3d, overlay: [0.05, 0.11], align: left, size: 48}
  - {type: text, text: from YAML to video, overlay: [0.051, 0.175], align: left, size: 22, weight: 400, material: {color: "#b9b0e8"}}
