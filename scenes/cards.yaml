# A guest card for each row of a table, in any script and any shape.
# The scene is square, so that a wide or a tall frame shows the whole card, and more of what floats around it:
#   render3d batch cards.yaml --params cards.csv --name "{number}" --out-dir wide --size 1920x1080
#   render3d batch cards.yaml --params cards.csv --name "{number}" --out-dir tall --size 1080x1920
size: [720, 720]
duration: 4
loop: true
params: {name: Priya 👩🏽‍💻, greeting: Welcome, note: Building the live demo 🇮🇳, number: 34, accent: "#3ddba4", glow: "#d2f8e8"}
background: {gradient: ["${glow}", "${accent}"]}
camera: {position: [0, 0, 20], look_at: [0, 0, 0], fov: 24}
objects:
  - type: group
    name: card
    rotation: [{expr: "-4 + 1.5 * sin(90 * t)"}, {expr: "-9 * cos(90 * t)"}, 0]
    children:
      - {type: box, size: [7, 7, 0.7], radius: 0.35, position: [0, 0, -0.35], material: {color: "#14162b", roughness: 0.6}}
      - {type: text, text: Lumen Summit, size: 0.3, weight: 750, align: left, position: [-2.45, 2.75, 0.01], material: {color: white}}
      - {type: torus, radius: 0.13, tube: 0.05, rotation: [90, 0, 0], position: [-2.75, 2.75, 0.05], material: {color: "${accent}"}}
      - {type: text, text: "No. {:03d}", value: {expr: number}, size: 0.26, weight: 500, align: right, position: [2.9, 2.75, 0.01], material: {color: "${glow}"}}
      - type: text
        text: ${greeting}
        # The two files hold Arabic, and only the CJK characters of cards.csv. For others, name a whole font.
        font: &fonts [default, assets/fonts/arabic.woff2, assets/fonts/cjk.woff2]
        weight: 400
        size: 0.44
        max_width: 5.8
        max_lines: 1
        position: [0, 1.72, 0.01]
        material: {color: "${glow}"}
      - type: text
        text: ${name}
        font: *fonts
        weight: 800
        size: 0.92
        line_height: 1.15
        max_width: 5.8
        max_lines: 2
        depth: 0.12
        bevel: 0.012
        position: [0, 0.1, 0.06]
        material: {color: "${accent}", emissive: "${accent}", emissive_strength: 0.25, roughness: 0.35}
      - {type: text, text: "${note}", font: *fonts, weight: 450, size: 0.32, max_width: 5.6, max_lines: 2, position: [0, -1.6, 0.01], material: {color: white}}
      - {type: plane, size: [5.8, 0.012], position: [0, -2.35, 0.01], material: {color: "#3d416b", shading: unlit}}
      - {type: text, text: 14–16 May, size: 0.25, weight: 500, align: left, position: [-2.9, -2.8, 0.01], material: {color: "#a9aed6"}}
      - {type: text, text: "Pavilion 3, Lisbon", size: 0.25, weight: 500, align: right, position: [2.9, -2.8, 0.01], material: {color: "#a9aed6"}}

  # The same cluster on each of the card's four sides.
  - type: group
    count: 4
    rotation: [0, 0, {expr: "90 * i"}]
    material: {color: "${accent}", emissive: "${accent}", emissive_strength: 0.15, roughness: 0.3, clearcoat: 1}
    children:
      - {type: torus, radius: 0.8, tube: 0.33, position: [5.7, {expr: "1.9 + 0.12 * sin(90 * t + 90 * i)"}, -1], rotation: [55, {expr: "20 + 12 * sin(90 * t)"}, 25]}
      - {type: sphere, radius: 0.95, position: [6.5, {expr: "-2.2 + 0.15 * cos(90 * t + 90 * i)"}, -1.5], material: &pearl {color: white, emissive: "${glow}", emissive_strength: 0.35}}
      - {type: box, size: 0.8, radius: 0.18, position: [5.6, -0.3, -2], rotation: [30, {expr: "35 + 20 * sin(90 * t)"}, 15], material: *pearl}
      - {type: sphere, radius: 0.3, position: [6.9, {expr: "0.1 + 0.2 * sin(90 * t)"}, 0]}
      - {type: sphere, radius: 0.2, position: [5.1, -3.4, -1], material: {color: "#14162b"}}
