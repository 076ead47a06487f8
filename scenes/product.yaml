# A product shot: a perfume bottle of solid glass and gold, on a velvet stand. It loops in four seconds.
duration: 4
loop: true
background: {gradient: ["#d9c6bd", "#f4e9e2"]}
ground: {color: "#3a1d18"}
camera:
  orbit: {azimuth: {expr: "14 + 20 * sin(90 * t)"}, elevation: 13, distance: 10}
  look_at: [0, 1.15, 0]
  fov: 22
objects:
  - {type: cylinder, radius: 1.3, height: 0.3, segments: 160, position: [0, 0.19, 0], material: {color: "#0d3b3c", sheen: "#4fa89c"}}
  - type: group
    material: {color: "#f5c77e", metallic: 1, roughness: 0.16}
    children:
      - {type: cylinder, radius: 1.33, height: 0.06, segments: 160, position: [0, 0.03, 0]}
      - {type: cylinder, radius: 0.19, height: 0.14, position: [0, 2.0, 0]}
      - {type: sphere, radius: 0.33, position: [0, 2.36, 0]}
      - {type: box, size: [0.74, 0.44, 0.03], radius: 0.015, position: [0, 1.08, 0.366]}
  - {type: text, text: "AMBRE", size: 0.15, position: [0, 1.08, 0.383], material: {color: "#2b1608"}}

  # The glass, and the perfume that shows through it.
  - {type: box, size: [1.4, 1.6, 0.7], radius: 0.13, position: [0, 1.14, 0], material: {transmission: 1, thickness: 0.25}}
  - type: box
    size: [1.14, 1.0, 0.46]
    radius: 0.16
    position: [0, 1.06, 0]
    material: {color: "#ffae4a", transmission: 1, thickness: 0.3, ior: 1.36}

  - {type: sphere, radius: 0.36, position: [-2.05, 0.36, 0.5], material: {color: "#fff4ee", roughness: 0.25, metallic: 0.35, iridescence: 1}}
  - {type: sphere, radius: 0.2, position: [-1.45, 0.2, 1.35], material: {color: "#f5c77e", metallic: 1, roughness: 0.3}}
  - {type: sphere, radius: 0.48, position: [2.1, 0.48, -0.3], material: {color: "#b5452e", roughness: 0.5, clearcoat: 1}}
