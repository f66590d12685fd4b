// Who was selected and why, and what became of the recordings.

function speakersView() {
  const totals = kindTotals([...report.speakers, talk]);
  const unusable = [...report.speakers.flatMap((speaker) => speaker.unusable), ...talk.unusable];
  const files = h("ul.files");
  onDemand(files, unusable, (file) => h("li", {}, h("b", {}, file.name), h("span", {}, file.reason)));
  return [
    tiles(
      [`${selected.length} of ${report.speakers.length}`, "speakers selected"],
      [duration(sum(selected.map((speaker) => speaker.seconds))),
        `kept, of ${duration(sum(totals.map((total) => total.seconds)))}`],
      [number(sum(selected.map((speaker) => speaker.utterances))), "clips"],
      [number(sum(selected.map((speaker) => speaker.flagged))), "clips worth a listen"],
      [{ none: "Not trained", stale: "Out of date", current: "Trained" }[report.voice.state], "voice"]),
    talk.parts.length > 0 && h("p.banner", {}, "Some speakers were found by their voices. ",
      h("a", { href: "#found" }, "Hear them, and name, merge or exclude them.")),
    card("What became of the recordings", null, shareBar(totals), legend(totals)),
    card("Speakers by pitch",
      `The dot is the median, and the bar runs from the 10th to the 90th percentile. ${ORDERS[report.order]}`,
      pitchChart()),
    unusable.length > 0 && card(`${count(unusable.length, "file")} could not be used`, null, files),
  ];
}

const ORDERS = {
  lowest: "The lowest eligible voices are selected.",
  highest: "The highest eligible voices are selected.",
  spread: "The selected voices are spread over the range.",
};

function pitchChart() {
  const pitches = report.speakers.flatMap((own) => [own.f0_p10_hz, own.f0_p90_hz]).filter(Boolean);
  pitches.push(...report.lines.map((line) => line.hz));
  // Equal steps on the axis are equal musical intervals.
  const [low, high] = pitches.length ? [Math.min(...pitches) / 1.06, Math.max(...pitches) * 1.06] : [70, 300];
  const at = (hz) => Math.log(hz / low) / Math.log(high / low);
  const left = (hz) => `left:${percent(at(hz))}`;
  const ticks = [50, 75, 100, 125, 150, 200, 250, 300, 400, 600].filter((hz) => at(hz) > 0.03 && at(hz) < 0.97);
  const axis = h("div.axis", {},
    report.lines.map(({ hz, label }) =>
      h("div", {}, h("b", { style: `${left(hz)};translate:-${percent(at(hz))}` }, label))),
    h("div", {}, ticks.map((hz, index) => h("span", { style: left(hz) }, index ? hz : `${hz} Hz`))));

  const range = ({ f0_p10_hz: p10, f0_median_hz: median, f0_p90_hz: p90 }) =>
    h("td.pitch", { title: median && `median ${median} Hz, from ${p10} to ${p90} Hz` },
      ticks.map((hz) => h("i.grid", { style: left(hz) })),
      report.lines.map((line) => h("i.line", { style: left(line.hz) })),
      median && h("i.range", { style: `${left(p10)};width:${percent(at(p90) - at(p10))}` }),
      median && h("i.median", { style: left(median) }));

  const row = (speaker) =>
    h(speaker.selected ? "tr.selected" : "tr", {},
      h("td", {}, speaker.sample && playButton(speaker.sample, `Hear ${speaker.speaker}`)),
      h("th", { scope: "row" },
        h("a", { href: link(speaker.selected ? "clips" : "recordings", speaker) }, speaker.speaker)),
      range(speaker),
      h("td.figure", {}, speaker.f0_median_hz ? `${Math.round(speaker.f0_median_hz)} Hz` : "–"),
      h("td.figure", {}, duration(speaker.seconds)),
      h("td.figure", { title: "Clips worth a listen" }, speaker.selected && speaker.flagged),
      h("td.use", {}, h("a", { href: link("recordings", speaker), "aria-label": `Recordings of ${speaker.speaker}` },
        shareBar(kindTotals([speaker])))),
      h("td.reason", {}, h("b", {}, speaker.selected ? "Selected: " : "Left out: "), speaker.reason,
        speaker.remark && h("div.warning", {}, speaker.remark)));

  const headings = ["", "Speaker", axis, "Median", "Speech", "To check", "Recordings", "Why"];
  return table("chart", headings, report.speakers.map(row));
}
