# A wave through 1,089 copies of one pin. Each expression is worked out for all copies at once.
duration: 3
loop: true
background: "#0a1450"
exposure: 0.3
camera: {orbit: {azimuth: 45, elevation: 42, distance: 44}, look_at: [0, 0, 0], fov: 15}
objects:
  - type: group
    count: 1089   # 33 x 33
    position: {expr: "[i % 33 - 16, 1.1 * cos(36 * length([i % 33 - 16, i // 33 - 16]) - 120 * t), i // 33 - 16]"}
    children:
      - type: box
        size: [0.94, 2.4, 0.94]
        radius: 0.2
        segments: 12
        position: [0, -1.2, 0]
        material:
          color: {expr: "mix('#1f3fd0', '#ffe9e0', 0.5 + 0.5 * cos(36 * length([i % 33 - 16, i // 33 - 16]) - 120 * t))"}
          roughness: 0.25
