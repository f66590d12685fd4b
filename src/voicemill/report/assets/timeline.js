// One speaker's recordings from end to end: what was kept, and why the rest was not.

const LINE_SECONDS = 300; // a longer recording goes on in further lines

function recordingsView(speaker) {
  const { recordings, clips } = detailsOf(speaker);
  const width = Math.min(LINE_SECONDS, recordings.reduce((most, own) => Math.max(most, own.length), 1));
  const lines = recordings.flatMap((recording) =>
    Array.from({ length: Math.ceil(recording.length / width) }, (_, line) => ({ recording, from: line * width })));
  const [list, panel] = [h("div.timelines"), h("div.panel", { hidden: "" })];
  const place = (from, start, end) =>
    `left:${percent((Math.max(start, from) - from) / width)};` +
    `width:${percent((Math.min(end, from + width) - Math.max(start, from)) / width)}`;
  let chosen = null; // { recording, start, end, reason }

  // Over the stretches lie the user's own marks, and the frame of what is chosen.
  function drawMarks({ line: { recording, from }, lastElementChild: marks }) {
    const spans = rowsOf(recording.name).filter((row) => row.action !== "text" && !isOfPeople(row))
      .map((row) => ["i.struck", row]);
    if (chosen?.recording === recording) spans.push(["i.chosen", chosen]);
    fill(marks, spans.map(([kind, { start, end }]) => [kind, start, end ?? recording.length])
      .filter(([, start, end]) => start < from + width && end > from)
      .map(([kind, start, end]) => h(kind, { style: place(from, start, end) })));
  }

  function choose(stretch) {
    chosen = stretch;
    list.querySelectorAll(".track").forEach(drawMarks);
    const clip = stretch.reason === "kept" &&
      clips.find((own) => recordings[own.recording] === stretch.recording && own.start === stretch.start);
    fill(panel, stretchPanel(stretch, clip, choose)).hidden = false;
  }

  function drawLine(line) {
    const { recording, from } = line;
    const inLine = stretchesOf(recording, speaker).filter(([start, end]) => start < from + width && end > from);
    const stretches = inLine.map(([start, end, reason, kind = kindOf(reason)], index) => {
      const label = `${clock(start)} to ${clock(end)}, ${reason}`;
      const onclick = ({ shiftKey, target }) => {
        target.focus();
        if (shiftKey && chosen?.recording === recording) {
          return choose({ recording, start: Math.min(start, chosen.start), end: Math.max(end, chosen.end) });
        }
        choose({ recording, start, end, reason });
        toggle(soundOf(chosen), target);
      };
      return h(`button.stretch.${kind}`, { style: place(from, start, end), title: label,
        "aria-label": label, tabindex: index ? -1 : 0, "data-start": "", onclick });
    });
    const style = `--length:${percent(Math.min(1, (recording.length - from) / width))}`;
    const track = Object.assign(h("div.track", { style }, stretches, h("div.marks")), { line });
    drawMarks(track);
    return h("div.timeline", {},
      !from && h("h3", {}, recording.name, h("small", {}, keptShare(recording))),
      h("time", {}, clock(from)), track, h("time", {}, clock(from + width)));
  }

  const more = onDemand(list, lines, drawLine);
  list.addEventListener("keydown", (event) => {
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    if (list.lastElementChild.contains(event.target)) more();
    const all = [...list.querySelectorAll(".stretch")];
    all[all.indexOf(event.target) + by]?.dispatchEvent(new MouseEvent("click", { shiftKey: event.shiftKey }));
  });
  return [
    h("div.toolbar", {}, speakerPicker("recordings", speaker, report.speakers),
      h("span.muted", {}, `${speaker.selected ? "Selected" : "Left out"}: ${speaker.reason}`)),
    keys(["Click", "listen"], ["← →", "move"], ["Shift", "choose more"], ["[ ]", "speaker"]),
    h("section.card", {}, legend(kindTotals([speaker])),
      builtParts.has(speaker.speaker) && h("p.legend", {},
        h("span", {}, h("i.others"), "other people"), h("span", {}, h("i.nobodys"), "nobody's")),
      list,
      !recordings.length && h("p", {}, "This speaker has no recording that could be used."),
      speaker.unusable.length > 0 &&
        h("p.muted", {}, `Not used: ${some(speaker.unusable.map((file) => `${file.name} (${file.reason})`))}`)),
    panel,
  ];
}

// In a mixed recording, the other people's turns and what is nobody's lie between the speaker's own stretches.
function stretchesOf(recording, { speaker }) {
  if (!mixedNumbers.has(recording.name)) return recording.stretches;
  const { turns, nobodys } = timelineOf(mixedNumbers.get(recording.name));
  return (recording.withOthers ??= [
    ...recording.stretches,
    ...turns.filter(([, , index]) => talk.parts[index].speaker !== speaker)
      .map(([start, end, index]) => [start, end, `someone else: ${talk.parts[index].speaker}`, "others"]),
    ...nobodys.map((stretch) => [...stretch, "nobodys"]),
  ].sort((a, b) => a[0] - b[0]));
}

const soundOf = ({ recording: { audio, offset }, start, end }) => ({ audio, from: offset + start, to: offset + end });

function keptShare({ stretches, length }) {
  const kept = sum(stretches.filter(([, , reason]) => reason === "kept").map(([start, end]) => end - start));
  return `${duration(kept)} kept of ${duration(length)}`;
}

function stretchPanel(stretch, clip, choose) {
  const { recording, start, end, reason } = stretch;
  const skips = skipsOver(recording, stretch);
  const act = (label, action) => h("button", { onclick: () => (action(), choose(stretch)) }, label);
  const words = h("input", { "aria-label": "What is said", placeholder: "Type what is said, to keep it",
    value: rowFor("text", recording, stretch)?.value });
  words.addEventListener("input", () => {
    const row = rowFor("text", recording, stretch) ?? newRow("text", recording, stretch);
    setRow({ ...row, value: tidy(words.value) }, !hasWords(words.value));
  });
  return [
    playButton(soundOf(stretch), "Play the stretch"),
    h("div", {}, h("b", {}, reason ?? "Several stretches"), clip && `: ${textOf(clip, recording)}`,
      h("p.muted", {}, `${recording.name}, ${clock(start, 1)} to ${clock(end, 1)}`)),
    reason && kindOf(reason) === "words" && words,
    skips.length > 0 && act("Allow again", () => skips.forEach(undoRow)),
    !skips.some((row) => row.start <= start && (row.end ?? Infinity) >= end) &&
      act("Do not use this stretch", () => setRow(newRow("skip", recording, stretch))),
    !skips.some((row) => !row.start && row.end == null) &&
      act(`Do not use this recording${mixedNumbers.has(recording.name) ? " for anyone" : ""}`,
        () => setRow(newRow("skip", recording, { start: 0, end: null }))),
  ];
}
