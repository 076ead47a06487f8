# A product shot: a pocket synthesizer made of rounded boxes, which plays its own name.
duration: 3
fps: 25
loop: true
params: {accents: ["#ff5a24", "#ffc24a", "#2bc4b8"]}
environment: {image: studio, intensity: 0.6}
bloom: 0.35
lights:
  - {type: spot, position: [-11, 12, 6], angle: 25, softness: 1, color: "#fff1e0", intensity: 1, shadows: true, size: 0.9}
camera:
  orbit: {azimuth: {expr: "-20 + 3 * sin(120 * t)"}, elevation: 38, distance: 17}
  look_at: [0.1, -0.4, 0.1]
  fov: 22
  aperture: 0.18
  focus: 16
objects:
  - {type: plane, size: 40, rotation: [-90, 0, 0], position: [0, -0.9, 0], material: {color: "#1c6470"}}
  - {type: box, size: [9, 0.7, 5.3], radius: 0.18, position: [0, -0.35, -0.15], material: {color: "#f1ede6", roughness: 0.35}}
  - {type: box, size: [8.8, 0.4, 5.1], radius: 0.15, position: [0, -0.7, -0.15], material: &black {color: "#0c0e12", roughness: 0.25}}
  - type: tube   # the coiled cable
    points: >-
      [13 * u * u - 2.5, -0.5, -2.7 - 1.3 * smoothstep(0, 0.25, u)]
      + 0.3 * smoothstep(0.17, 0.3, u) * [0, cos(10800 * u * u), sin(10800 * u * u)]
    radius: 0.085
    samples: 700
    segments: 10
    material: {color: "#ff5a24", roughness: 0.3}

  # The keys, a row of the table each.
  - {type: box, size: [8.2, 0.02, 2.3], radius: 0.2, position: [0, 0, 0.98], material: *black}
  - type: group
    rows: [{key: r}, {key: e}, {key: n}, {key: d}, {key: e}, {key: r}, {key: 3}, {key: d}]
    position: {expr: "[i - 3.5, 0.14 - 0.24 * max(0, cos(120 * t - 36 * i + 60)) ** 12, 1.35]"}
    children:
      - type: box
        size: [0.94, 0.6, 1.34]
        radius: 0.16
        material: {color: {expr: "'#ff5a24' if i > 5 else '#39414d'"}, roughness: 0.3}
      - {type: text, text: "${key}", size: 0.72, rotation: [-90, 0, 0], position: [0, 0.305, 0], material: {color: "#fff6ea"}}
  - type: group   # lamps that follow them
    count: 16
    position: [{expr: "0.5 * i - 3.75"}, 0, 0.06]
    children:
      - type: sphere
        radius: 0.07
        segments: 16
        material:
          <<: *black
          emissive: "#ff5a24"
          emissive_strength: {expr: "9 * max(0, cos(120 * t - 18 * i + 69)) ** 12"}

  # The display, with three glowing waves.
  - {type: box, size: [3.9, 0.08, 2], radius: 0.2, position: [-2.15, 0, -1.4], material: *black}
  - type: group
    count: 3
    position: [-2.15, 0.05, -1.4]
    children:
      - type: tube
        points: "[3.4 * u - 1.7, 0, 0.7 * sin(180 * u) ** 2 * sin((700 + 200 * i) * u - 240 * t + 100 * i)]"
        radius: 0.016
        samples: 120
        segments: 6
        material: {color: black, emissive: {expr: "accents[i]"}, emissive_strength: 4}

  # Three knurled knobs.
  - type: group
    count: 3
    position: [{expr: "0.75 + 1.35 * i"}, 0.3, -1.4]
    rotation: [0, {expr: "70 * sin(120 * t + 110 * i)"}, 0]
    children:
      - {type: cylinder, radius: 0.58, height: 0.04, position: [0, -0.29, 0], material: *black}
      - type: group
        count: 36
        rotation: [0, {expr: "10 * i"}, 0]
        material: {color: "#f3ece2", metallic: 1, roughness: 0.3}
        children: [{type: box, size: [0.07, 0.6, 0.07], position: [0.45, 0, 0], rotation: [0, 45, 0]}]
      - {type: cylinder, radius: 0.45, height: 0.66, material: {color: {expr: "accents[i]"}, roughness: 0.3}}
      - {type: box, size: [0.07, 0.02, 0.28], radius: 0.035, position: [0, 0.335, -0.24], material: {color: white}}
