# A release video: an SVG logo spins in as a solid, then the title springs up under confetti.
# Try: render3d render release.yaml --set params.version=3.1
params: {name: Orbit, version: "2.0", tagline: Everything your team ships. In one place.}
audio: {file: assets/jingle.mp3, fade_out: 1}
background: {gradient: ["#0b0926", "#2b1a5e"]}
ground: {height: 0, reflection: 0.14}
environment: studio
exposure: 0.45
lights:   # a pink and a blue edge on everything
  - {type: sun, direction: [1, -0.3, 0.1], color: "#ff4d7e", intensity: 1.2}
  - {type: sun, direction: [-1, -0.3, 0.1], color: "#38b6ff", intensity: 1.2}
shots:
  - duration: 3
    camera: {position: [0, 1.7, {from: 9.5, to: 8.6}], look_at: [0, 1.25, 0], fov: 28}
    objects:
      - type: svg
        file: assets/logo.svg
        size: 2.5
        depth: 0.36
        bevel: 0.05
        position: [0, 1.4, 0]
        rotation: [0, {keys: [[0, -400], [1.3, -30, out], [3, -14]]}, 0]
        scale: {from: 0, to: 1, over: 1.1, ease: out}
        material: {roughness: 0.3, clearcoat: 1}
  - duration: 4.5
    transition: {type: fade, duration: 0.5}
    camera: {position: [{from: -1.6, to: 0.6, ease: out}, 1.3, 10], look_at: [0, 0.4, 0], fov: 26}
    objects:
      - type: group
        scale: {from: 0, to: 1, delay: 0.3, over: 1.1, ease: spring}
        children:
          - type: text
            text: "${name} ${version}"
            size: 1.4
            weight: 800
            max_width: 7
            max_lines: 1
            depth: 0.35
            bevel: 0.03
            position: [0, 0.54, 0]
            material: {color: white, roughness: 0.3, clearcoat: 1}
      - type: text
        text: "${tagline}"
        size: 36
        weight: 500
        overlay: [0.5, {from: 0.88, to: 0.85, delay: 1.3, over: 0.8, ease: out}]
        material: {color: "#d9d2ff", opacity: {from: 0, to: 1, delay: 1.3, over: 0.8}}
      - {type: sprite, image: assets/logo.svg, size: 76, overlay: [0.075, 0.1]}
      - &cannon
        type: confetti
        name: left
        count: 220
        bursts: [0.7]
        position: [-4.6, 0, -1.5]
        direction: [0.4, 1, 0]
        height: 4
        spread: 20
        variation: 0.25
        fall: [0.6, 1.1]
        size: [0.06, 0.11]
        spin: [150, 360]
        shapes: [square, circle, strip]
        colors: ["#ff4d7e", "#ffd166", "#38d9ff", "#9b6bff"]
      - {<<: *cannon, name: right, position: [4.6, 0, -1.5], direction: [-0.4, 1, 0]}
