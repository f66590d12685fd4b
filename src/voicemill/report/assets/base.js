// The page's data, and what every view builds with. All scripts are joined into one module.

const readBlock = (id) => JSON.parse(document.getElementById(id).textContent);
const report = readBlock("summary");
report.speakers.forEach((speaker, index) => (speaker.index = index));
const selected = report.speakers.filter((speaker) => speaker.selected);
const detailsOf = (speaker) => (speaker.details ??= readBlock(`speaker-${speaker.index}`));
const link = (view, speaker) => `#${view}/${encodeURIComponent(speaker.speaker)}`;

// Strings become text nodes. Nothing here is ever parsed as HTML, so names and transcripts stay text.
function furnish(element, classes, attributes, children) {
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), classes, attributes, children);
}

function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

const fill = (element, ...children) => (element.replaceChildren(), furnish(element, [], {}, children));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const fixed = (value, digits) => value?.toFixed(digits) ?? "–";
const percent = (share) => `${(100 * share).toFixed(3)}%`;
const some = (names, most = 6) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

function duration(seconds) {
  if (seconds < 100) return `${Math.round(seconds)} s`;
  return seconds < 6000 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function clock(seconds, digits = 0) {
  const rounded = Number(seconds.toFixed(digits));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

const card = (title, lead, ...children) =>
  h("section.card", {}, h("h2", {}, title), lead && h("p.lead", {}, lead), children);
const tiles = (...pairs) =>
  h("div.tiles", {}, pairs.map(([value, label]) => h("div.tile", {}, h("b", {}, value), h("span", {}, label))));
const keys = (...pairs) => h("p.keys", {}, pairs.map(([key, does]) => h("span", {}, h("kbd", {}, key), does)));
const table = (name, headings, rows) =>
  h("div.wide", {}, h(`table.${name}`, {},
    h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", {}, rows)));

// Appends a long list to `parent` piece by piece, as the reader nears its end.
function onDemand(parent, items, draw, piece = 40) {
  let shown = 0;
  const watcher = new IntersectionObserver((seen) => seen.some((own) => own.isIntersecting) && more(), {
    rootMargin: "800px",
  });
  function more() {
    watcher.disconnect();
    parent.append(...items.slice(shown, shown + piece).map((item) => draw(item)));
    shown += piece;
    if (shown < items.length) watcher.observe(parent.lastElementChild);
  }
  more();
  return more;
}

function notify(...children) {
  const notice = document.getElementById("notice");
  const close = h("button", { onclick: () => (notice.hidden = true) }, "Close");
  fill(notice, h("div", {}, children), close).hidden = false;
}

// Each kind of reason has one colour all over the page. A cause that is not listed is "other".
const KINDS = {
  kept: ["kept"],
  spare: ["not needed", "speaker not selected"],
  noise: ["noise", "hum", "several blemishes"],
  music: ["music"],
  distorted: ["clipped", "narrow band", "damaged"],
  guest: ["other speaker", "doubtful speaker"],
  words: ["doubtful text"],
  duplicate: ["duplicate"],
  yours: ["your corrections"],
  other: [],
  quiet: ["no speech"],
};
const kindOf = (reason) => Object.keys(KINDS).find((kind) => KINDS[kind].includes(reason.split(":")[0])) ?? "other";

// The seconds of each kind, and the causes behind them, for some speakers.
function kindTotals(speakers) {
  const totals = new Map(Object.keys(KINDS).map((kind) => [kind, { kind, seconds: 0, causes: new Set() }]));
  for (const [cause, seconds] of speakers.flatMap((speaker) => Object.entries(speaker.causes))) {
    totals.get(kindOf(cause)).seconds += seconds;
    totals.get(kindOf(cause)).causes.add(cause);
  }
  return [...totals.values()].filter((total) => total.seconds > 0);
}

const causesOf = (total) => [...total.causes].sort().join(", ");
const shareBar = (totals) =>
  h("div.shares", {}, totals.map((total) =>
    h(`i.${total.kind}`, { style: `flex:${total.seconds}`, title: `${causesOf(total)}: ${duration(total.seconds)}` })));
const legend = (totals) =>
  h("p.legend", {}, totals.map((total) =>
    h("span", {}, h(`i.${total.kind}`), causesOf(total), h("small", {}, duration(total.seconds)))));

function speakerPicker(view, speaker, choices) {
  const go = (other) => (location.hash = link(view, other));
  const at = choices.indexOf(speaker);
  const step = (by, label, key) =>
    h("button", { onclick: () => go(choices[at + by]), disabled: !choices[at + by] && "", "data-key": key, title: label,
      "aria-label": label }, by < 0 ? "‹" : "›");
  return h("div.picker", {},
    step(-1, "Previous speaker", "["),
    h("select", { "aria-label": "Speaker", onchange: (event) => go(choices[event.target.selectedIndex]) },
      choices.map((own) => h("option", { selected: own === speaker && "" }, own.speaker))),
    step(1, "Next speaker", "]"));
}
