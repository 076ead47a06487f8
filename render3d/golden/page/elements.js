// Small helpers for building the page. Users' text only ever enters it as text nodes.
"use strict";

const RESULTS = JSON.parse(document.getElementById("results").textContent);

function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function press(buttons, isChosen) {
  for (const button of buttons) button.setAttribute("aria-pressed", isChosen(button));
}

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
