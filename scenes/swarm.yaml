# A swarm of discs that circle a bright core and leave trails.
fps: 60
duration: 4
loop: true       # rounds each spin to whole turns
trails: 0.05     # half-life in seconds
bloom: 0.6
background: "#03060d"
camera: {position: [0, 4.2, 11], look_at: [0, -0.2, 0], up: [0.3, 1, 0], fov: 22}
objects:
  - {type: sprite, image: assets/glow.png, size: [7, 3.4], rotation: [0, 0, 17], material: {color: "#7a2c10", blend: add}}
  - type: particles
    name: cloud
    count: 1100
    extent: [8, 0.2, 8]
    radius: [0.006, 0.024]
    spin: 90
    colors: ["#39e0d0", "#1f8fd6", "#1f5fb8", "#d6f6ff"]
    fade: 7
    material: {blend: add}
  - type: particles
    name: core
    count: 700
    extent: [3.8, 0.3, 3.8]
    radius: [0.005, 0.018]
    spin: 90
    colors: ["#ffd27a", "#ff9a4a", "#ff5a24"]
    material: {blend: add}
  - {type: sphere, radius: 0.24, material: {color: black, emissive: "#ffc27a", emissive_strength: 12}}
