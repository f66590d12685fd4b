// The sounds of English, and how often the corpus holds each.

function coverageView() {
  const { rare, phonemes } = report.coverage;
  const example = (own) => own.example.split(/[[\]]/).map((part, index) => (index === 1 ? h("u", {}, part) : part));
  const named = (list) => list.map((own, index) => [index > 0 && ", ", h("b", {}, own.symbol), " as in ", example(own)]);
  const missing = phonemes.filter((own) => !own.count);
  const seldom = phonemes.filter((own) => own.count && own.count < rare);
  const most = Math.max(1, phonemes.at(-1).count);
  const row = (own) =>
    h(own.count < rare ? "tr.rare" : "tr", {},
      h("th", { scope: "row" }, own.symbol), h("td", {}, example(own)), h("td.figure", {}, number(own.count)),
      h("td.amount", {}, h("i", { style: `width:${percent(own.count / most)}` })),
      h("td.muted", {}, own.lacking.length === selected.length ? "everyone" : some(own.lacking)));
  return [
    tiles([`${phonemes.length - missing.length} of ${phonemes.length}`, "phonemes heard"],
      [missing.length, "missing"], [seldom.length, `rare: under ${rare} times`]),
    missing.length + seldom.length > 0 && h("p.banner", {},
      missing.length > 0 && ["The corpus lacks ", named(missing), ". "],
      seldom.length > 0 && ["It rarely holds ", named(seldom), ". "],
      "Add recordings with such words, or raise ", h("code", {}, "select.seconds_per_speaker"), "."),
    card("Phonemes, the rarest first", "The speakers share one model, so it can learn a sound from any of them.",
      table("phonemes", ["Phoneme", "As in", "Times", "", "Never said by"], phonemes.map(row))),
  ];
}
