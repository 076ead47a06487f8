# Three cannons of confetti that fire in turn, in a loop with no jump.
duration: 4
loop: true   # pieces from the round before are still falling at the start
background: {gradient: ["#1b1340", "#51246b"]}
camera: {position: [0, 2.7, 13], look_at: [0, 2.7, 0], fov: 26}
lights:
  - {type: ambient, intensity: 0.5}
  - {type: sun, direction: [1, -1, -2], intensity: 0.8}
objects:
  - &cannon
    type: confetti
    name: middle
    count: 600
    position: [0, -0.8, 0]
    floor: -2
    height: 5.2     # the peak...
    rise: 0.9       # ...and the seconds to reach it
    spread: 20
    variation: 0.2
    size: [0.08, 0.14]
    spin: [120, 320]
    shapes: [square, square, circle, strip]
    colors: ["#ff4d7e", "#ffd23f", "#2ee6c5", "#4da3ff", "#ff8c42", white]
  - {<<: *cannon, name: left, count: 400, bursts: [1.6], position: [-5, -0.6, 0], direction: [0.35, 1, 0]}
  - {<<: *cannon, name: right, count: 400, bursts: [2.4], position: [5, -0.6, 0], direction: [-0.35, 1, 0]}
