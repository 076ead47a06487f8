# A flight down an arcade at sunset, then a cut, and a focus pull from a lantern to a brass armillary sphere.
size: [960, 540]
fps: 24
background: environment
environment: {image: assets/sky.png, intensity: 0.9}
lights:
  - {type: sun, direction: [2.4, -1.45, -1.25], color: "#ffdcae", intensity: 1.2, shadows: true}
  - {type: ambient, color: "#a9c0ff", intensity: 0.12}
fog: {start: 12, end: 70, color: "#e9ad92"}
bloom: 0.4
shots:
  - duration: 2.5
    motion_blur: 0.35
    camera:
      position: {keys: [[0, [0.6, 0.9, 19.5]], [1.2, [-0.3, 1.2, 14]], [2.5, [0.1, 1.6, 9.5]]], ease: spline}
      look_at: [0, 2.1, 0]
      fov: 38
  - duration: 2.5
    camera:
      position: {from: [3.26, 1.45, 5.5], to: [3.14, 1.48, 5.52]}
      look_at: [-0.7, 1.95, 0.3]
      fov: 30
      aperture: 0.07
      focus: {keys: [[0.6, 2.2], [1.6, 6.3]], ease: in-out}

objects:
  - {type: plane, size: 160, rotation: [-90, 0, 0], material: {texture: assets/paving.png, uv_scale: 64, roughness: 0.3}}
  - type: group
    count: 3
    position: [0, 0, {expr: "10.2 + 2.8 * i"}]
    children:
      - &arch
        type: group
        material: {color: "#f2b8a2"}
        children:
          - {type: model, file: assets/arch.obj, position: [0, 2.7, 0]}
          - type: group
            count: 2
            position: [{expr: "4.25 * i - 2.125"}, 0, 0]
            children:
              - {type: box, size: [0.75, 2.7, 0.6], position: [0, 1.35, 0]}
              - {type: box, size: [0.87, 0.14, 0.72], position: [0, 2.66, 0], material: &stone {color: "#f7e4d0"}}
              - {type: box, size: [0.87, 0.3, 0.72], position: [0, 0.15, 0], material: *stone}

  # The court: ten arches, each with a string of lights.
  - type: group
    count: 10
    rotation: [0, {expr: "36 * i"}, 0]
    children:
      - type: group
        position: [0, 0, 7.4]
        children:
          - *arch
          - type: lines
            points: {expr: "[3.6 * u - 1.8, 3.05 + 2.6 * (u - 0.5) ** 2, 0]"}
            samples: 16
            width: 1
            material: {color: "#5a3a40"}
          - type: group
            count: 7
            position: {expr: "[0.45 * (i - 3), 3 + 0.0406 * (i - 3) ** 2, 0]"}
            material: &lit {emissive: "#ffc778", emissive_strength: 9}
            children: [{type: sphere, radius: 0.045, segments: 12}]

  - {type: cylinder, radius: 1.3, height: 0.2, position: [0, 0.1, 0], material: *stone}
  - {type: cylinder, radius: 0.5, height: 0.8, position: [0, 0.5, 0], material: &teal {color: "#1f6f7c", roughness: 0.2}}
  - type: group
    position: [0, 2.1, 0]
    material: &brass {color: "#ffd27a", metallic: 1, roughness: 0.25}
    children:
      - {type: cone, radius: 0.25, height: 0.25, position: [0, -1.08, 0]}
      - {type: torus, radius: 1, tube: 0.045, rotation: [90, 15, 0]}
      - {type: sphere, radius: 0.22, segments: 32, material: *lit}
      - type: group
        count: 4
        rotation: [{expr: "30 + 47 * i + 14 * t"}, {expr: "70 * i + 18 * t"}, 23]
        children:
          - {type: torus, radius: {expr: "0.9 - 0.14 * i"}, tube: 0.024}
          - {type: sphere, radius: 0.07, segments: 24, position: [{expr: "0.9 - 0.14 * i"}, 0, 0], material: *teal}

  # A lantern on a post.
  - type: group
    position: [1.45, 1.5, 4.1]
    material: *brass
    children:
      - {type: cylinder, radius: 0.022, height: 1.4, segments: 16, position: [0, -0.8, 0], material: *teal}
      - {type: cylinder, radius: 0.125, height: 0.025, segments: 32, position: [0, -0.11, 0]}
      - {type: sphere, radius: 0.045, segments: 24, scale: [1, 1.5, 1], position: [0, -0.02, 0], material: *lit}
      - {type: cone, radius: 0.16, height: 0.12, segments: 32, position: [0, 0.22, 0], material: *teal}
      - {type: torus, radius: 0.03, tube: 0.006, segments: 24, position: [0, 0.3, 0], rotation: [90, 30, 0]}
      - type: group
        count: 8
        rotation: [0, {expr: "45 * i"}, 0]
        children: [{type: box, size: [0.008, 0.28, 0.008], position: [0.112, 0.03, 0]}]
