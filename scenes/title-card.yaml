# A title card with confetti on a transparent background, to lay over video.
# Try: render3d render title-card.yaml -o card.mov --set params.name=Sam
duration: 4
background: transparent
params: {name: Ada, message: CONGRATULATIONS}
camera: {position: [0, 0, 16], look_at: [0, 0, 0], fov: 20}
exposure: 0.6
objects:
  # The card springs up, holds, and folds away before the end.
  - type: group
    scale: {keys: [[0, 0], [0.9, 1, spring], [3.6, 1], [3.95, 0, in]]}
    rotation: {expr: "[-8, 16 * cos(60 * t), 2]"}
    material: {color: "#ffd27a", metallic: 0.7, roughness: 0.3}
    children:
      - {type: box, size: [6.1, 2.9, 0.2], radius: 0.45, position: [0, 0, -0.16]}
      - {type: box, size: [5.96, 2.76, 0.1], radius: 0.38, position: [0, 0, -0.06], material: {color: "#0d3b36", metallic: 0}}
      - {type: text, text: "${message}", size: 0.3, max_width: 5, max_lines: 1, position: [0, 0.8, 0], material: {color: "#fff6ea"}}
      - {type: text, text: "${name}", size: 1.6, weight: 800, max_width: 5, max_lines: 1, depth: 0.3, bevel: 0.05, position: [0, -0.27, 0.1]}
  - &cannon
    type: confetti
    name: left
    count: 150
    bursts: [0.15, 0.9]
    position: [-5.5, -4.6, -8]
    direction: [0.2, 1, 0]
    floor: -8
    height: 7.6
    rise: 0.7
    spread: 18
    variation: 0.2
    fall: [1.4, 2.6]
    size: [0.13, 0.21]
    spin: [150, 360]
    shapes: [circle, square, strip]
    colors: ["#ffc24a", "#ff5a24", "#fff6ea", "#2bb8ad"]
    material: {roughness: 0.3, opacity: {keys: [[3.3, 1], [3.9, 0]]}}
  - {<<: *cannon, name: right, position: [5.5, -4.6, -8], direction: [-0.2, 1, 0]}
