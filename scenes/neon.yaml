# Neon rings around a chrome ball, over a glossy floor.
duration: 4
loop: true
background: "#06050d"
environment: night
bloom: 0.45
ground: {reflection: 0.4, height: 0}
camera: {position: [0, 1.5, 9.2], look_at: [0, 1.15, 0], fov: 28}
lights:
  - {type: point, position: [-2.2, 2.4, 1.2], color: "#ff2d95", intensity: 3, size: 0.7}
  - {type: point, position: [2.2, 1.2, 1.2], color: "#19d3ff", intensity: 3, size: 0.7}
objects:
  - {type: sphere, radius: 0.62, position: [0, 1.5, 0], material: {color: white, metallic: 1, roughness: 0.22}}
  - type: group
    count: 3
    position: [0, 1.5, 0]
    rotation: [{expr: "65 + 25 * sin(90 * t + 120 * i)"}, {expr: "90 * t + 60 * i"}, 0]
    children:
      - type: torus
        radius: {expr: "0.9 + 0.22 * i"}
        tube: 0.022
        segments: 128
        material: {color: black, emissive: {expr: "hsl(190 + 68 * i, 1, 0.55)"}, emissive_strength: 7}
  - type: group
    count: 8
    position: [{expr: "(2.3 + 0.55 * (i // 2)) * (2 * mod(i, 2) - 1)"}, 0, {expr: "-1.2 * (i // 2)"}]
    children:
      - type: cylinder
        radius: 0.025
        height: 2.4
        position: [0, 1.25, 0]
        material:
          color: black
          emissive: {expr: "hsl(325 - 135 * mod(i, 2), 1, 0.55)"}
          emissive_strength: {expr: "5 + 3 * sin(180 * t - 50 * (i // 2))"}
