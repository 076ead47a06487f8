# A swarm of discs that circle a bright core and leave trails.
fps: 60
duration: 4
loop: true       # rounds each spin to whole turns
trails: 0.04     # half-life in seconds
background: "#070814"
camera: {position: [0, 2.6, 6.6], look_at: [0, -0.6, 0], up: [0.25, 1, 0]}
objects:
  - {type: sprite, image: assets/star.png, size: 4.5, material: {color: "#ffc98a", blend: add}}
  - type: particles
    name: cloud
    count: 1100
    extent: [8, 0.7, 8]
    radius: [0.012, 0.034]
    spin: 90
    colors: ["#4cc9f0", "#4d7cfe", "#9d6bff", "#ff5da2"]
    fade: 5
  - type: particles
    name: core
    count: 260
    volume: shell
    extent: 2.2
    radius: [0.014, 0.034]
    spin: [90, 180]
    colors: ["#ffe27a", "#ff9f5a", "#ff6b6b"]
    fade: 5
    material: {blend: add}
