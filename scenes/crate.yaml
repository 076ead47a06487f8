# A wooden crate that floats and turns inside a ring of beads. It loops in four seconds.
duration: 4
loop: true
background: {gradient: ["#101a33", "#27406b"]}
camera: {position: [0, 2.9, 6.4], look_at: [0, 0.85, 0], fov: 29}
lights:
  - {type: ambient, color: "#9db8ff", intensity: 0.4}
  - {type: sun, direction: [0.9, -1.7, -1.5], color: "#fff0d8", intensity: 1.3, shadows: true}
  - {type: sun, direction: [-2, -0.4, 0.3], color: "#6fc3ff", intensity: 0.6}
objects:
  - type: box
    name: crate
    size: 1.35
    position: [0, {expr: "1.25 + 0.08 * sin(180 * t)"}, 0]
    rotation: [0, {from: 32, to: 212}, 0]   # half a turn: opposite sides look alike
    material: {texture: assets/crate.png, roughness: 0.7}

  # Eighteen beads on a tilted ring. `i` tells the copies apart.
  - type: group
    position: [0, 1.2, 0]
    rotation: [4, 0, 14]
    children:
      - type: group
        count: 18
        rotation: [0, {expr: "20 * i - 90 * t"}, 0]
        children:
          - type: sphere
            position: [1.75, 0, 0]
            radius: {expr: "0.04 + 0.015 * (i % 6) + 0.012 * sin(180 * t + 60 * i)"}
            material: {color: {expr: "hsl(20 * i, 0.9, 0.64)"}, roughness: 0.25}

  # A pedestal with a brass rim.
  - {type: cylinder, radius: 1.7, height: 0.2, segments: 128, material: {color: "#4f6cae"}}
  - type: torus
    radius: 1.7
    tube: 0.035
    segments: 128
    position: [0, 0.1, 0]
    material: {color: "#ffc46b", metallic: 0.7, roughness: 0.3}
