# The camera weaves through endless stars, now faster and now slower.
duration: 4
loop: true
background: {gradient: ["#03040e", "#150d33"]}
camera:
  # The field repeats every 40 units, so after 40 the view is the first one again.
  position: {expr: "[5 * sin(90 * t), 1.5 * cos(90 * t), -10 * t + 4.5 * sin(90 * t)]"}
  direction: [0, 0, -1]
  up: {expr: "[0.15 * sin(90 * t), 1, 0]"}
  fov: 70
objects:
  - {type: starfield, name: dust, count: 24000, extent: 40, radius: [0.008, 0.028]}
  - type: starfield
    name: suns
    count: 900
    image: assets/star.png
    radius: [0.2, 0.7]
    colors: [white, "#8fc1ff", "#ffcf8f", "#ff9ecb"]
    material: {blend: add}
  - type: starfield
    name: nebula
    count: 200
    image: assets/glow.png
    radius: [3, 6]
    near_fade: 12
    colors: ["#3a2bd0", "#b0288f", "#0f7fb5"]
    material: {blend: add, opacity: 0.35}
