# One checkered floor twice: affine mapping bends it along the diagonal, and perspective mapping does not.
duration: 4
loop: true
background: {gradient: ["#e2607a", "#ffb07c"]}
camera: {position: [0, 0, 4], look_at: [0, 0, 0], fov: 52}
objects:
  - &floor
    type: plane
    size: [2.15, 2.7]
    position: [-1.2, 0, 0]
    rotation: [{expr: "-36 - 18 * cos(90 * t)"}, 0, 0]
    material: &checker {texture: assets/atlas.png, region: [0, 0, 256, 256], shading: unlit, mapping: affine}
  - {<<: *floor, position: [1.2, 0, 0], material: {<<: *checker, mapping: perspective}}
  - {type: text, text: affine, overlay: [0.33, 0.11], size: 44}
  - {type: text, text: perspective, overlay: [0.67, 0.11], size: 44}
