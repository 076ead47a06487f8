# Three cannons of gold foil fire in turn, in a loop with no jump.
duration: 4
loop: true   # pieces from the round before are still falling at the start
background: {gradient: ["#041412", "#0d3b36"]}
exposure: 0.7
bloom: 0.5
camera: {position: [0, 2.7, 9], look_at: [0, 2.7, 0], fov: 34, aperture: 0.2}
objects:
  - &cannon
    type: confetti
    name: middle
    count: 450
    position: [0, -0.8, 0]
    floor: -3
    height: 5.2     # the peak...
    rise: 0.9       # ...and the seconds to reach it
    spread: 24
    variation: 0.2
    size: [0.09, 0.15]
    spin: [120, 320]
    shapes: [circle, circle, square, strip]
    colors: ["#ffd27a", "#ffd27a", "#ffb08f", "#fff6ea"]
    material: {metallic: 1, roughness: 0.3}
  - {<<: *cannon, name: near, count: 120, bursts: [1.4], position: [-2.5, -0.6, 4], direction: [0.25, 1, 0]}
  - {<<: *cannon, name: far, count: 500, bursts: [2.6], position: [5, -1.5, -6], direction: [-0.3, 1, 0], height: 8}
