// One speaker's clips, to hear, correct and drop.

const MEASURED = {
  confidence: ["Whisper's mean word probability", (value) => `confidence ${value.toFixed(2)}`],
  least_confidence: ["That of the least sure word", (value) => `least ${value.toFixed(2)}`],
  likeness: ["Likeness to the speaker", (value) => `likeness ${value.toFixed(2)}`],
  snr_db: ["Speech above the noise floor", (value) => `SNR ${value.toFixed(0)} dB`],
  hum_db: ["The floor under 200 Hz, against the speech", (value) => `hum ${value.toFixed(0)} dB`],
  music_db: ["Held tones, against the speech", (value) => `music ${value.toFixed(0)} dB`],
  clipped_share: ["Clipped samples", (value) => value > 0 && `clipped ${(100 * value).toFixed(2)}%`],
  bandwidth_hz: ["Bandwidth", (value) => `${(value / 1000).toFixed(1)} kHz`],
  penalty: ["All its blemishes; about 1 gets a clip dropped", (value) => value > 0 && `penalty ${value.toFixed(2)}`],
};
const SORTS = {
  "Most doubtful first": () => 0, // as they come
  "In the order spoken": (a, b) => a.recording - b.recording || a.start - b.start,
};
const listening = { sort: Object.keys(SORTS)[0], playOnMove: true };
const tidy = (text) => text.replace(/[\s\p{Cc}]+/gu, " ").trim();
const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

function clipsView(speaker) {
  if (!speaker.selected) speaker = selected[0];
  const { clips, recordings } = detailsOf(speaker);
  const [list, tally] = [h("ol.clips"), h("span.muted")];
  const search = h("input", { type: "search", placeholder: "Find words", "aria-label": "Find words", "data-key": "/",
    oninput: draw, onkeydown: (event) => event.key === "Enter" && list.firstElementChild?.focus() });
  let more;

  function move(row, by) {
    if (by > 0 && !row.nextElementSibling) more();
    const next = by > 0 ? row.nextElementSibling : row.previousElementSibling;
    next?.focus();
    if (listening.playOnMove) next?.querySelector(".play").click();
  }

  function draw() {
    const wanted = tidy(search.value).toLowerCase();
    const found = clips.filter((clip) => textOf(clip, recordings[clip.recording]).toLowerCase().includes(wanted));
    tally.textContent = wanted ? `${number(found.length)} of ${count(clips.length, "clip")}`
      : `${count(clips.length, "clip")}, ${duration(speaker.seconds)}`;
    more = onDemand(fill(list), found.sort(SORTS[listening.sort]), (clip) =>
      clipRow(clip, recordings[clip.recording], move));
  }

  draw();
  return [
    h("div.toolbar", {}, speakerPicker("clips", speaker, selected), tally, h("span.gap"), search,
      h("select", { "aria-label": "Order", onchange: (event) => ((listening.sort = event.target.value), draw()) },
        Object.keys(SORTS).map((name) => h("option", { selected: name === listening.sort && "" }, name))),
      h("label", {}, h("input", { type: "checkbox", checked: listening.playOnMove && "",
        onchange: (event) => (listening.playOnMove = event.target.checked) }), "Play as I move")),
    speaker.remark && h("p.banner", {}, `${speaker.speaker} has ${speaker.remark}.`),
    keys(["↓ ↑", "move"], ["Space", "play"], ["Enter", "edit, done"], ["Ctrl Enter", "play while editing"],
      ["Esc", "cancel"], ["D", "drop"], ["U", "undo"], ["[ ]", "speaker"], ["Ctrl S", "save"]),
    list,
  ];
}

const textOf = (clip, recording) => rowFor("text", recording, clip)?.value ?? clip.text;

function clipRow(clip, recording, move) {
  const own = (action) => rowFor(action, recording, clip);
  const button = playButton(clip, "Play the clip");
  const text = h("textarea", { rows: 1, "aria-label": "Text", spellcheck: "true", tabindex: -1 });
  const [state, drop] = [h("span.state"), h("button.drop", { tabindex: -1, onclick: toggleDrop })];
  const measured = Object.entries(MEASURED).map(([name, [title, wording]]) => {
    const value = clip.measured[report.measurements.indexOf(name)];
    return value != null && wording(value) && h("span", { title }, wording(value));
  });
  const row = h("li.clip", { tabindex: 0, "data-start": "", onkeydown: onKey },
    button,
    h("div", {}, text,
      h("p.facts", {}, state, clip.hints.map((hint) => h("span.hint", {}, hint)),
        h("span", { title: recording.name }, `${recording.name.split("/").at(-1)} at ${clock(clip.start)}`),
        h("span", {}, `${(clip.end - clip.start).toFixed(1)} s`), measured)),
    drop);
  button.tabIndex = -1;
  // The row has the keys, whatever was clicked in it.
  for (const control of [button, drop]) control.addEventListener("click", () => row.focus());
  let before;

  function show() {
    const isSkipped = skipsOver(recording, clip).length > 0;
    row.classList.toggle("dropped", Boolean(own("drop")) || isSkipped);
    drop.textContent = own("drop") ? "Keep" : "Drop";
    state.textContent = isSkipped ? "in a stretch not to be used" : own("drop") ? "dropped" : own("text") ? "your text" : "";
    if (document.activeElement !== text) text.value = textOf(clip, recording);
  }

  // At every key, so that saving or leaving in the middle of an edit loses nothing.
  function setText(value) {
    const earlier = own("text");
    if (value !== clip.text || clip.corrected) setRow({ ...(earlier ?? newRow("text", recording, clip)), value });
    else if (earlier) undoRow(earlier);
    show();
  }

  function toggleDrop() {
    if (own("drop")) undoRow(own("drop"));
    else setRow(newRow("drop", recording, clip));
    show();
  }

  function undo() {
    if (own("drop")) toggleDrop();
    else if (own("text")) setText(applied.get(rowKey(own("text")))?.value ?? clip.text);
  }

  function onKey(event) {
    const edit = () => (text.focus(), text.setSelectionRange(text.value.length, text.value.length));
    const actions = event.target === text ? {
      Enter: () => (event.ctrlKey || event.metaKey ? play(clip, button) : row.focus()),
      Escape: () => (setText(before), row.focus()),
    } : event.ctrlKey || event.metaKey || event.altKey ? {} : {
      ArrowDown: () => move(row, 1), j: () => move(row, 1),
      ArrowUp: () => move(row, -1), k: () => move(row, -1),
      " ": () => toggle(clip, button),
      Enter: edit, e: edit,
      d: toggleDrop, Delete: toggleDrop,
      u: undo,
    };
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (action && !event.isComposing) event.preventDefault(), action();
  }

  text.addEventListener("focus", () => (before = textOf(clip, recording)));
  text.addEventListener("input", () => setText(hasWords(text.value) ? tidy(text.value) : before));
  text.addEventListener("blur", () => {
    if (!hasWords(text.value)) notify("A clip needs words, so its text is as it was. To be rid of it, drop it.");
    show();
  });
  show();
  return row;
}
