"use strict";
// Text from a run enters the page only as text nodes, never as markup.
const settings = JSON.parse(document.getElementById("settings").textContent);
const collator = new Intl.Collator("en", { numeric: true });

function _(message, values = {}) {
  return (settings.messages[message] ?? message).replace(/{(\w+)}/g, (whole, name) => values[name]);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function count(number) {
  return number.toLocaleString("en");
}

// Each run is parsed when it is first shown. The latest is the last.
const nightSources = [...document.querySelectorAll("script.night")], parsedNights = new Map();

function nightNumbered(number) {
  const source = nightSources[number - 1] ?? nightSources.at(-1);
  if (!parsedNights.has(source)) {
    const night = JSON.parse(source.textContent);
    parsedNights.set(source, Object.assign(night, { isLatest: source === nightSources.at(-1), blocks: new Map(), kept: new Map() }));
  }
  return parsedNights.get(source);
}

