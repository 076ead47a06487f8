# A walk by headlight through a maze read from a 90 x 90 bitmap, over a polished floor.
duration: 9
background: {gradient: ["#1c2672", "#02030e"]}
camera: {walk: labyrinth, fov: 58, far: 30}
bloom: 0.5
ground: {height: 0, reflection: 0.55}
lights:
  - {type: ambient, color: "#6f86ff", intensity: 0.07}
  - {type: headlight, color: "#ffdcb4", intensity: 1.1, range: 5.5}
objects:
  - type: maze
    name: labyrinth
    map: assets/maze.png   # black pixels are open
    pixel_colors: true     # each wall takes its pixel's colour
    start: [4, 3]
    end: [5, 7]
    height: 0.8
    position: [0, 0.012, 0]
    walls: {normal_map: assets/reeds.png, roughness: 0.4}
    floor: {opacity: 0}
  - type: maze   # the same map again, as a strip of light under the walls
    map: assets/maze.png
    height: 0.012
    walls: {color: black, emissive: "#ffb060", emissive_strength: 6}
    floor: {opacity: 0}
  - {type: starfield, count: 9000, extent: 60, radius: [0.012, 0.035], near_fade: 30}
  - type: torus
    radius: 0.3
    tube: 0.008
    position: [5.5, 0.4, 9]
    rotation: [90, 0, 0]
    material: {color: black, emissive: "#8fe0ff", emissive_strength: 14}
