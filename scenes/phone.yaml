# A phone of rounded boxes plays a screen recording, in a loop.
# Try: render3d render phone.yaml -o phone.gif --max-size 2MB
size: [720, 720]
fps: 25
duration: 4
loop: true
background: "#e9e6fb"
ground: {height: 0, reflection: 0.2, color: "#2a1f66"}
camera: {position: [0, 1.5, 6], look_at: [0, 0.7, 0], fov: 19}
objects:
  - type: group
    position: [0, 0.8, 0]
    # It turns to the viewer and rests. What stands still costs a GIF nothing.
    rotation: [-5, {keys: [[0, -30], [0.9, -12], [3.1, -12], [4, -30]], ease: in-out}, 0]
    material: {color: "#8f8aa8", metallic: 1, roughness: 0.3}
    children:
      - {type: box, size: [0.78, 1.58, 0.08], radius: 0.125}
      - type: box
        size: [0.756, 1.556, 0.006]
        radius: 0.113
        position: [0, 0, 0.039]
        material: {color: black, metallic: 0, roughness: 0.1}
      - type: svg   # the screen's shape
        file: assets/screen.svg
        size: 1.52
        position: [0, 0, 0.0425]
        material: {color: white, texture: assets/recording.mp4, shading: unlit}
      - {type: box, size: [0.024, 0.2, 0.026], radius: 0.01, position: [0.388, 0.3, 0]}
      - {type: box, size: [0.024, 0.11, 0.026], radius: 0.01, position: [0.388, 0.06, 0]}
