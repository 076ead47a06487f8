// Small helpers for building the page. Users' text only ever enters it as text nodes.

export const READING_MS = 200; // nobody reads numbers that change more often

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Sets properties, but none to what it is already, which would make the browser lay the page out again. */
export function update(id, properties) {
  for (const [name, value] of Object.entries(properties)) if (byId(id)[name] !== value) byId(id)[name] = value;
}

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const percent = (share) => `${100 * share}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Numbers that belong together, to the same place: that of the largest one's last digit. */
export function shortened(numbers, digits = 4) {
  const largest = Math.max(...numbers.map(Math.abs)) || 1;
  const places = clamp(digits - 1 - Math.floor(Math.log10(largest)), 0, 20);
  return numbers.map((number) => String(Number(number.toFixed(places))));
}

/** Whether a key is meant for the page, and not for a field, a dialog or the browser. */
export function isShortcut(event) {
  const isCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const isForControl = event.target.matches("[type=range], select")
    ? /^(Arrow|Page|Home|End)/.test(event.key)
    : event.target.closest("input, textarea, dialog");
  return !isCommand && !event.defaultPrevented && !isForControl;
}

export function toast(text) {
  byId("toast").textContent = text;
  byId("toast").animate({ opacity: [0, 1, 1, 0], offset: [0, 0.06, 0.85, 1] }, 1800);
}

export function copy(text, what) {
  navigator.clipboard.writeText(text).then(
    () => toast(`Copied ${what}`),
    () => prompt("The browser refused to copy. Here is the text:", text),
  );
}
