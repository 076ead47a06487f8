# Clear, frosted and tinted glass, in front of coloured pillars that slide by. It loops in four seconds.
duration: 4
loop: true
background: "#eceef4"
ground: {reflection: 0.2}
camera: {position: [0, 1.7, 9], look_at: [0, 0.95, 0], fov: 23}
objects:
  - type: group
    count: 15
    position: [{expr: "0.62 * (i - 7) + 0.62 * sin(90 * t)"}, 0, -2]
    children:
      - type: box
        size: [0.3, 2.3, 0.3]
        radius: 0.15
        position: [0, 1.15, 0]
        material: {color: {expr: "hsl(190 + 14 * i, 0.85, 0.58)"}, roughness: 0.35}

  - {type: sphere, radius: 0.8, position: [0, 0.8, 0.4], material: {transmission: 1, thickness: 1.6}}
  - type: box
    size: 1.25
    radius: 0.14
    position: [-1.95, 0.625, 0.2]
    rotation: [0, {from: 25, to: 115}, 0]
    material: {transmission: 1, thickness: 1, roughness: 0.4}
  - type: torus
    radius: 0.56
    tube: 0.23
    position: [1.95, 0.79, 0.2]
    rotation: [90, {expr: "-20 + 25 * sin(90 * t)"}, 0]
    material: {color: "#ffd27a", transmission: 1, thickness: 0.46}
