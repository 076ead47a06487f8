# A title card with confetti on a transparent background, to lay over video.
# Try: render3d render title-card.yaml -o card.mov --set params.name=Sam
duration: 4
background: transparent
params: {name: Ada, message: CONGRATULATIONS}
camera: {position: [0, 0, 7], look_at: [0, 0, 0]}
lights:
  - {type: ambient, intensity: 0.6}
  - {type: sun, direction: [1, -1, -2], intensity: 0.6}
objects:
  # The card springs up, holds, and folds away before the end.
  - type: group
    scale: {keys: [[0, 0], [0.35, 1.08], [0.55, 1], [3.5, 1], [3.65, 1.06], [3.95, 0]], ease: in-out}
    rotation: {expr: "[0, 9 * cos(90 * t), 3]"}
    children:
      - {type: box, size: [5.6, 2.4, 0.1], position: [0.12, -0.12, -0.25], material: {color: "#ff4d7e"}}
      - {type: box, size: [5.6, 2.4, 0.1], position: [0, 0, -0.1], material: {color: "#241a5c"}}
      - {type: text, text: "${message}", size: 0.36, position: [0, 0.62, 0], material: {color: "#ffd23f"}}
      - {type: text, text: "${name}", size: 1.25, position: [0, -0.27, 0]}
  - &cannon
    type: confetti
    name: left
    count: 350
    bursts: [0.2]
    position: [-6, -4.8, -2.8]
    direction: [0.4, 1, 0]
    floor: -8
    height: 9
    rise: 0.7
    spread: 16
    variation: 0.2
    fall: [3.8, 4.8]
    size: [0.14, 0.22]
    spin: [150, 360]
    shapes: [square, circle, strip]
    colors: ["#ff4d7e", "#ffd23f", "#2ee6c5", "#4da3ff", "#a06bff"]
  - {<<: *cannon, name: right, position: [6, -4.8, -2.8], direction: [-0.4, 1, 0]}
