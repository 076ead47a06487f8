# Mirrors, glass and bounced colour: in fast quality on the left, and in photo quality on the right.
quality: photo
size: [800, 600]
paths: 64
environment: {image: studio, intensity: 0.45}
lights: [{type: sun, direction: [-1.6, -1.3, -0.25], color: "#fff1de", intensity: 1.0, size: 4, shadows: true}]
camera: {position: [1.6, 2.3, 7.4], look_at: [-0.1, 0.85, 0], fov: 27}
objects:
  - {type: plane, size: [20, 20], rotation: [-90, 0, 0], material: {color: "#b9b2a8", roughness: 0.22}}
  - {type: plane, size: [20, 8], position: [0, 4, -1.7], material: {color: "#a29c94"}}
  - {type: box, size: [0.3, 4, 3.4], position: [-2.2, 2, -0.2], material: {color: "#e4512b"}}
  - {type: cylinder, radius: 0.75, height: 0.7, segments: 96, position: [-0.9, 0.35, -0.6], material: {color: white}}
  - {type: sphere, radius: 0.6, segments: 96, position: [-0.9, 1.3, -0.6], material: {color: "#f2f2f2", metallic: 1, roughness: 0.03}}
  - {type: sphere, radius: 0.55, segments: 96, position: [0.35, 0.55, 1], material: {color: white, transmission: 1, thickness: 1}}
  - {type: box, size: [0.8, 1.3, 0.8], radius: 0.06, position: [0.55, 0.65, -0.7], rotation: [0, 35, 0], material: {color: "#14606b", roughness: 0.35}}
  - {type: torus, radius: 0.34, tube: 0.13, segments: 96, position: [-0.95, 0.13, 1.1], material: {color: "#ffd08a", metallic: 1, roughness: 0.15}}
  - {type: sphere, radius: 0.18, position: [1.45, 0.18, -1.1], material: {color: black, emissive: "#ffc98f", emissive_strength: 9}}
