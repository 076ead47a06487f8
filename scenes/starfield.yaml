# The camera weaves through endless stars and clouds of gas, now faster and now slower.
duration: 4
loop: true
background: "#02040b"
camera:
  # The field repeats every 40 units, so after 40 the view is the first one again.
  position: {expr: "[3 * sin(90 * t), cos(90 * t), -10 * t + 4.5 * sin(90 * t)]"}
  direction: [0, 0, -1]
  up: {expr: "[0.45 + 0.15 * sin(90 * t), 1, 0]"}
  fov: 60
objects:
  - {type: starfield, name: dust, count: 50000, extent: 40, radius: [0.004, 0.016], near_fade: 4}
  - type: starfield
    name: suns
    count: 900
    image: assets/star.png
    radius: [0.15, 0.6]
    colors: [white, "#8fd4ff", "#ffcf8f"]
    material: {blend: add}
  - type: starfield
    name: nebula
    count: 400
    image: assets/cloud.png
    radius: [3, 6]
    near_fade: 12
    colors: ["#0a4fa8", "#0a8f9f", "#12307f", "#ff5a24"]
    material: {blend: add, opacity: 0.85}
