# A wooden crate that floats and turns inside a ring of beads.
duration: 4
loop: true
background: {gradient: ["#9fc1bb", "#dfeae3"]}
ground: {height: 0, color: "#12332c"}
exposure: 0.2
camera: {position: [0, 3, 7.6], look_at: [0, 0.92, 0], fov: 21.5}
objects:
  - type: box
    name: crate
    size: 1.4
    radius: 0.03
    position: [0, {expr: "1.15 + 0.06 * sin(180 * t)"}, 0]
    rotation: [0, {from: 32, to: 392}, 0]
    material: {texture: assets/crate.png, normal_map: assets/crate-normals.png, roughness: 0.5}

  # Twenty-four beads on a tilted ring. `i` tells the copies apart.
  - type: group
    position: [0, 1.1, 0]
    rotation: [6, 0, 13]
    material: {roughness: 0.15}
    children:
      - {type: torus, radius: 1.85, tube: 0.008, segments: 128, material: {color: "#e8c088", metallic: 1}}
      - type: group
        count: 24
        rotation: [0, {expr: "15 * i - 45 * t"}, 0]
        children:
          - type: sphere
            position: [1.85, 0, 0]
            radius: {expr: "0.11 + 0.05 * sin(90 * t + 30 * i)"}
            material: {color: {expr: "['#f4512c', '#fff6ea', '#14504f'][i % 3]"}}
