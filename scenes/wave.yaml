# A wave through 729 copies of one box. Each expression is worked out for all copies at once.
duration: 3
loop: true
background: {gradient: ["#0b1026", "#1d2450"]}
camera: {orbit: {azimuth: {from: 30, to: 120}, elevation: 32, distance: 55}, look_at: [0, -2.2, 0], fov: 30}
lights:
  - {type: ambient, color: "#aab8ff", intensity: 0.45}
  - {type: sun, direction: [0.4, -2, -0.8], intensity: 0.85}
objects:
  - type: group
    count: 729   # 27 x 27
    position: {expr: "[i % 27 - 13, 0, i // 27 - 13]"}
    children:
      - type: box
        size: [0.86, {expr: "3 + 2.7 * sin(36 * sqrt((i % 27 - 13)**2 + (i // 27 - 13)**2) - 120 * t)"}, 0.86]
        material:
          color: {expr: "hsl(295 + 85 * sin(36 * sqrt((i % 27 - 13)**2 + (i // 27 - 13)**2) - 120 * t), 0.9, 0.64)"}
