# A title card with confetti on a transparent background, to lay over video.
# Try: render3d render title-card.yaml -o card.mov --set params.name=Sam
duration: 4
background: transparent
params: {name: Ada, message: CONGRATULATIONS}
camera: {position: [0, 0, 24], look_at: [0, 0, 0], fov: 13.5}
lights:
  - {type: ambient, intensity: 0.6}
  - {type: sun, direction: [1, -1, -2], intensity: 0.6}
objects:
  # The card springs up, holds, and folds away before the end.
  - type: group
    scale: {keys: [[0, 0], [0.35, 1.08], [0.55, 1], [3.5, 1], [3.65, 1.06], [3.95, 0]], ease: in-out}
    rotation: {expr: "[0, 14 * cos(90 * t), 3]"}
    children:
      - {type: box, size: [6, 2.3, 0.1], position: [0.12, -0.12, -0.25], material: {color: "#ff4d7e"}}
      - {type: box, size: [6, 2.3, 0.1], position: [0, 0, -0.1], material: {color: "#241a5c"}}
      - {type: text, text: "${message}", size: 0.36, position: [0, 0.56, 0], material: {color: "#ffd23f"}}
      - {type: text, text: "${name}", size: 1.05, position: [0, -0.27, 0]}
  - &cannon
    type: confetti
    name: left
    count: 260
    bursts: [0.15, 0.9]
    position: [-6, -4.6, -10]
    direction: [0.25, 1, 0]
    floor: -8
    height: 8
    rise: 0.7
    spread: 18
    variation: 0.15
    fall: [1.6, 3]
    size: [0.15, 0.24]
    spin: [150, 360]
    shapes: [square, circle, strip]
    colors: ["#ff4d7e", "#ffd23f", "#2ee6c5", "#4da3ff", "#a06bff"]
    material: {opacity: {keys: [[3.3, 1], [3.9, 0]]}}
  - {<<: *cannon, name: right, position: [6, -4.6, -10], direction: [-0.25, 1, 0]}
