<?xml version="1.0" encoding="utf-8"?>
<testsuites name="render3d" tests="1" failures="1" errors="0" time="0.114">
  <testsuite name="render3d" tests="1" failures="1" errors="0" time="0.114">
    <testcase classname="render3d" name="box.yaml" time="0.114">
      <failure type="missing" message="there is no baseline at golden/box.yaml.golden.json">there is no baseline at golden/box.yaml.golden.json
To accept: render3d test box.yaml --update</failure>
    </testcase>
  </testsuite>
</testsuites>
