# A walk by headlight through a maze read from a 90 x 90 bitmap.
duration: 9
background: black
camera: {walk: dungeon, fov: 68, far: 14}
lights:
  - {type: ambient, color: "#8fa3ff", intensity: 0.12}
  - {type: headlight, color: "#fff1dc", intensity: 1.35, range: 10}
fog: {color: black, start: 5, end: 14}
objects:
  - type: maze
    name: dungeon
    map: assets/maze.png   # black pixels are open
    pixel_colors: true     # each wall takes its pixel's colour
    start: [4, 3]
    end: [5, 7]
    walls: {texture: assets/stone.png}
    floor: {texture: assets/floorboards.png}
    ceiling: {texture: assets/stone.png, color: "#6a7190"}
  - {type: sprite, image: assets/hero.png, sheet: [4, 2, 12], size: 0.7, anchor: bottom, position: [5.5, 0, 9]}
