size: [64, 48]
fps: 5
duration: 1
background: "#203040"
camera: {position: [0, 1, 3], look_at: [0, 0, 0]}
lights: [{type: ambient, intensity: 0.4}, {type: sun, direction: [1, -2, -3]}]
objects: [{type: box, rotation: {from: [0, 0, 0], to: [0, 80, 0]}, material: {color: tomato}}]
