# A data story in two shots: a bar for each row of a table, then a formula as a moving surface.
# The solar farm and its figures are made up.
# Try: render3d render data-story.yaml -o story.mp4
background: {gradient: ["#070b1c", "#141f44"]}
params: {low: "#3d63f5", middle: "#19d3c5", high: "#ffc83d", quiet: "#9fb0dc"}
shots:
  - duration: 10
    exposure: 0.35
    ground: {height: 0, reflection: 0.22}
    # It tracks along the first days, then pulls back from the ring of all 200.
    camera:
      fov: 30
      look_at:
        expr: >
          mix([10 * sin(21 + 2 * t * t), 0.72, 10 * cos(21 + 2 * t * t)], [0, 1.45, 0.8], smoothstep(2.9, 6, t))
      orbit:
        azimuth: {keys: [[0, 14], [1.5, 22], [3, 37], [4.6, 48], [8, 8], [10, -2]], ease: spline}
        elevation: {from: 7, to: 24, delay: 2.6, over: 3, ease: in-out}
        distance: {expr: "4.4 * pow(7.9, smoothstep(2.3, 5.6, t))"}
    objects:
      - type: group
        rows: assets/solar.csv
        position: {expr: "[10 * sin(15 + 1.66 * i), 0, 10 * cos(15 + 1.66 * i)]"}
        rotation: [0, {expr: "15 + 1.66 * i"}, 0]
        children:
          - type: box
            size: [0.22, 0.01, 0.16]
            material: {color: "#2a3a72", opacity: {expr: "clamp((20 + 7 * t * t - i) / 15, 0, 1)"}}
          - type: box
            radius: 0.03
            segments: 8
            visible: {from: false, to: true, over: &start {expr: "0.15 + 1.9 * log(1 + i / 6)"}}
            size: [0.22, &grow {from: 0, to: {expr: kwh / 4500}, delay: *start, over: 1.1, ease: spring}, 0.16]
            position: [0, {<<: *grow, to: {expr: kwh / 9000}}, 0]
            material:
              color:
                expr: >
                  'white' if record else
                  mix(mix(low, middle, smoothstep(2000, 10000, kwh)), high, smoothstep(10000, 16500, kwh))
              roughness: 0.35
          # Each day's label shows while the camera is near enough to read it.
          - type: group
            position: [0, *grow, 0.08]
            visible: {expr: "t < 3.9"}
            material:
              opacity: {expr: "clamp(5 * (t - 0.15 - 1.9 * log(1 + i / 6)), 0, 1) * smoothstep(3.9, 3.4, t)"}
            children:
              - type: text
                text: "{:,}"
                value: {<<: *grow, to: {expr: kwh}, over: 0.5, ease: out}
                size: 0.078
                position: [0, 0.1, 0]
                facing: camera
              - &label
                type: text
                text: "${day}"
                size: 0.056
                position: [0, 0.2, 0]
                facing: camera
                material: {color: "${quiet}"}
          - <<: *label
            text: "${month}"
            size: 0.42
            position: [0, {expr: "0.25 + 4.2 * smoothstep(0.5, -0.5, cos(15 + 1.66 * i))"}, 1.4]
            material: {color: "${quiet}", opacity: {from: 0, to: 1, delay: {expr: "5.2 + i / 110"}, over: 0.5}}
          # The row that holds the record speaks from the middle of the ring.
          - type: group
            visible: {expr: record}
            opacity: {keys: [[7, 0], [7.5, 1], [9.4, 1], [9.7, 0]]}
            children:
              - type: text
                text: "{:,} kWh"
                value: {from: 0, to: {expr: kwh}, delay: 7, over: 1, ease: out}
                overlay: [0.5, 0.6]
                size: 48
              - &note
                type: text
                text: "Best day: ${day}"
                overlay: [0.5, 0.53]
                size: 20
                weight: 400
                material: {color: "${quiet}"}
          # One row at a time, the newest, gives the running total.
          - type: group
            visible: {expr: "i == min(floor(6 * exp(max(t - 0.15, 0) / 1.9) - 6), count - 1)"}
            opacity: &leave {from: 1, to: 0, delay: 9.4, over: 0.3}
            children:
              - type: text
                text: "{:,} kWh"
                value: {expr: total}
                overlay: [0.95, 0.095]
                align: right
                size: 44
                material: {color: "${high}"}
              - {<<: *note, text: "this season, to ${day}", overlay: [0.95, 0.16], align: right}
      - type: group
        opacity: *leave
        children:
          - &title {type: text, text: 200 days of sunshine, overlay: [0.05, 0.095], align: left, size: 44}
          - &caption {<<: *note, text: "A solar farm's daily yield, in kWh", overlay: [0.05, 0.16], align: left}
      - &source {<<: *caption, text: Made-up figures, overlay: [0.05, 0.945], size: 15}

  - duration: 5.5
    transition: {type: fade, duration: 0.6}
    camera:
      fov: 28
      look_at: [0.1, -0.35, 0]
      orbit: {azimuth: {from: 32, to: 14, ease: out}, elevation: 27, distance: 14.8}
    objects:
      # Turned so that Z is up. The height is sin(450 x - 45 t) cos(380 y + 30 t), for x and y from 0 to 1.
      - type: group
        rotation: [-90, 0, 0]
        position: [-4, 0, 2.5]
        children:
          - type: surface
            point: {expr: "[8 * u, 5 * v, 0.65 * sin(450 * u - 45 * t) * cos(380 * v + 30 * t)]"}
            material:
              roughness: 0.5
              color:
                expr: >
                  mix(mix(low, middle, smoothstep(-0.9, 0.15, sin(450 * u - 45 * t) * cos(380 * v + 30 * t))),
                      high, smoothstep(0.1, 0.9, sin(450 * u - 45 * t) * cos(380 * v + 30 * t)))
          - type: group
            count: 21
            children:
              - &grid
                type: lines
                points: {expr: "[8 * u, i / 4, 0.01 + 0.65 * sin(450 * u - 45 * t) * cos(19 * i + 30 * t)]"}
                samples: 101
                width: 1
                material: {color: "#07102e", opacity: 0.3}
          - type: group
            count: 33
            children:
              - <<: *grid
                points: {expr: "[i / 4, 5 * u, 0.01 + 0.65 * sin(450 * i / 32 - 45 * t) * cos(380 * u + 30 * t)]"}
          - type: tube
            points:
              expr: >
                [8 * u, 2.2 - 1.3 * sin(360 * u),
                 0.07 + 0.65 * sin(450 * u - 45 * t) * cos(76 * (2.2 - 1.3 * sin(360 * u)) + 30 * t)]
            radius: 0.04
            reveal: {from: 0, to: 1, delay: 0.7, over: 3.6, ease: in-out}
            material: {color: white, emissive: "#999"}
          - type: lines
            points: [[0, 0, -0.9], [8, 0, -0.9], [8, 5, -0.9], [0, 5, -0.9]]
            closed: true
            width: 1.5
            material: {color: "#41538f"}
          - type: group
            count: 5
            children:
              - {<<: *label, text: "{} m", value: {expr: 200 * i}, size: 0.17, position: [{expr: 2 * i}, -0.35, -0.95]}
      - type: group
        opacity: {from: 0, to: 1, delay: 0.35, over: 0.4}
        children:
          - {<<: *title, text: Following the light}
          - {<<: *caption, text: "Sunlight across the site as clouds pass, and a survey drone's route"}
      - *source
