# A wooden crate that floats and turns inside a ring of beads. It loops in four seconds.
duration: 4
loop: true
background: {gradient: ["#101a33", "#27406b"]}
camera: {position: [0, 3, 6.4], look_at: [0, 0.72, 0], fov: 30}
lights:
  - {type: ambient, color: "#c3ceff", intensity: 0.35}
  - {type: sun, direction: [0.9, -1.7, -1.5], color: "#fff0d8", intensity: 1.3, shadows: true}
  - {type: sun, direction: [-2, -0.4, 0.3], color: "#c9b8ff", intensity: 0.5}
objects:
  - type: box
    name: crate
    size: 1.35
    position: [0, {expr: "1.25 + 0.08 * sin(180 * t)"}, 0]
    rotation: [0, {from: 32, to: 392}, 0]
    material: {texture: assets/crate.png}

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
            radius: {expr: "0.095 + 0.04 * sin(180 * t + 60 * i)"}
            material: {color: {expr: "hsl(20 * i, 0.9, 0.64)"}, roughness: 0.25}

  # A pedestal with a brass rim.
  - {type: cylinder, radius: 1.6, height: 0.2, segments: 128, material: {color: "#41599a"}}
  - type: torus
    radius: 1.6
    tube: 0.035
    segments: 128
    position: [0, 0.1, 0]
    material: {color: "#ffc46b", metallic: 0.6, roughness: 0.3}
