# Frosted, clear and tinted glass, in front of a reeded wall and a ring of light.
duration: 4
loop: true
bloom: 0.25
environment: {image: studio, intensity: 0.9}
lights: [{type: sun, direction: [2.2, -1.5, -1.3], color: "#fff4e8", intensity: 0.7, shadows: true, size: 3}]
camera: {orbit: {azimuth: {expr: "9 * sin(90 * t)"}, elevation: 7, distance: 12}, look_at: [0, 1.55, 0], fov: 19}
objects:
  - {type: plane, size: [16, 10], rotation: [-90, 0, 0], material: {color: "#e6cdc4"}}
  - type: group
    count: 40
    position: [{expr: "0.3 * i - 5.85"}, 2.5, -2]
    children: [{type: cylinder, radius: 0.16, height: 5, segments: 20, material: {color: "#b97f78", roughness: 0.45}}]
  - type: torus
    radius: 1.35
    tube: 0.025
    segments: 128
    position: [0, 1.75, -1.8]
    rotation: [90, 0, 0]
    material: {emissive: "#ffdcae", emissive_strength: 9}
  - type: group
    count: 3
    position: {expr: "[2.05 * (i - 1), [-0.1, 0.35, -0.25][i], 0]"}
    children: [{type: cylinder, radius: 0.95, height: 1, segments: 96, material: {color: "#f6ece0", roughness: 0.5}}]

  - {type: sphere, radius: 0.8, position: [0, 1.65, 0], material: {transmission: 1, thickness: 0.9}}
  - type: box
    size: 1.2
    radius: 0.14
    position: [-2.05, 1, 0]
    rotation: [0, {from: 25, to: 115}, 0]
    material: {transmission: 1, thickness: 1, roughness: 0.4}
  - type: torus
    radius: 0.56
    tube: 0.23
    position: [2.05, 1.04, 0]
    rotation: [90, {expr: "-20 + 25 * sin(90 * t)"}, 0]
    material: {color: "#ffbe55", transmission: 1, thickness: 0.46}
