# A wave through 729 copies of one box. Each expression is worked out for all copies at once.
duration: 3
loop: true
background: {gradient: ["#0b1026", "#1d2450"]}
camera: {orbit: {azimuth: 0, elevation: 32, distance: 55}, look_at: [0, -2.2, 0], fov: 30}
lights:
  - {type: ambient, color: "#aab8ff", intensity: 0.35}
  - {type: sun, direction: [1, -2.6, -0.9], intensity: 1}
objects:
  - type: group
    rotation: [0, {from: 35, to: 125}, 0]   # a quarter turn brings the square back
    children:
      - type: group
        count: 729   # 27 x 27
        position: {expr: "[i % 27 - 13, 0, i // 27 - 13]"}
        children:
          - type: box
            size: [0.86, {expr: "3 + 2.7 * sin(36 * sqrt((i % 27 - 13)**2 + (i // 27 - 13)**2) - 120 * t)"}, 0.86]
            material:
              color: {expr: "hsl(300 + 95 * sin(36 * sqrt((i % 27 - 13)**2 + (i // 27 - 13)**2) - 120 * t), 0.9, 0.64)"}
