# One checkered floor twice: affine mapping bends it along the diagonal, and perspective mapping does not.
duration: 4
loop: true
background: {gradient: ["#ffd98a", "#f7a95c"]}
camera: {position: [0, 0, 4], look_at: [0, 0, 0], fov: 48}
objects:
  - &floor
    type: plane
    size: [2.05, 2.5]
    position: [-1.17, 0.05, 0]
    rotation: [{expr: "-38 - 16 * cos(90 * t)"}, 0, 0]
    material: &checker {texture: assets/atlas.png, region: [0, 0, 512, 512], shading: unlit, mapping: affine}
  - {<<: *floor, position: [1.17, 0.05, 0], material: {<<: *checker, mapping: perspective}}
  - {type: text, text: "mapping: affine", overlay: [0.33, 0.12], size: 30, material: {color: "#142846"}}
  - {type: text, text: "mapping: perspective", overlay: [0.67, 0.12], size: 30, material: {color: "#142846"}}
