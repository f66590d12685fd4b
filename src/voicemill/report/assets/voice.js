// Training and evaluation.

function voiceView() {
  const { state, training, scores } = report.voice;
  const command = h("code", {}, "voicemill run");
  if (state === "none") {
    return card("No voice yet", ["When you are content with the clips, train it: ", command,
      ". This page then shows the losses, the scores, and real and synthesised speech side by side."]);
  }
  if (state === "stale") {
    return card("The voice is out of date", ["The voice in the results folder was not made and evaluated with " +
      "this corpus and these settings, so its figures are not shown. To bring it up to date: ", command]);
  }
  const mean = (name) => sum(scores.map((score) => score[name])) / scores.length;
  const history = training.history ?? [];
  const losses = [...new Set(history.flatMap((point) => Object.keys({ ...point.valid, ...point.train })))];
  return [
    tiles([`${fixed(mean("wer"), 1)}%`, "word errors"], [fixed(mean("likeness"), 2), "likeness"],
      [scores.filter((score) => score.faults.length).length, "speakers with a fault"],
      [number(training.steps), `steps, ${training.recipe} recipe`],
      [duration(training.seconds), `on ${training.device}`]),
    losses.length > 0 && card("Losses",
      training.converged ? `Training ended when it no longer helped. It was best at step ${number(training.best_step)}.`
        : "Training reached train.max_minutes, and may still improve.",
      h("p.legend", {}, h("span", {}, h("i.train"), "training"), h("span", {}, h("i.valid"), "validation")),
      h("div.curves", {}, losses.map((name) => lossCurve(name, history, training.best_step)))),
    card("Real and synthesised", "Each speaker and their voice say the same words. The scores come from the test " +
      "sentences and are models' opinions, so listen too. Speakers with a fault come first.",
      table("scores", ["Speaker", "The same words", "", "Word errors", "Likeness", "Pitch error", "Pitch range", ""],
        scores.toSorted((a, b) => b.faults.length - a.faults.length).map(scoreRow))),
  ];
}

function scoreRow({ speaker, pair, faults, ...score }) {
  return h("tr", {},
    h("th", { scope: "row" }, speaker, faults.map((fault) => h("div.warning", {}, fault))),
    h("td.pair", {}, playButton({ audio: pair.real }, `${speaker}, real`, "Real"),
      playButton({ audio: pair.synthesised }, `${speaker}, synthesised`, "Synthesised")),
    h("td", {}, pair.text, !pair.held_out && h("span.muted", {}, " (trained on)")),
    h("td.figure", { title: `Heard: ${score.heard}` }, `${fixed(score.wer, 1)}%`),
    h("td.figure", {}, fixed(score.likeness, 2)),
    h("td.figure", { title: "Semitones from the speaker's median" }, fixed(score.pitch_error, 2)),
    h("td.figure", { title: "As a share of the speaker's" }, fixed(score.pitch_range, 2)),
    h("td.pair", {}, playButton({ audio: score.sample }, `${speaker}, test sentences`, "Test sentences")));
}

function lossCurve(name, history, bestStep) {
  const [width, height, left, bottom, edge] = [270, 150, 46, 22, 8];
  const series = ["train", "valid"].map((part) =>
    [part, history.map((point) => [point.step, point[part]?.[name]]).filter(([, loss]) => Number.isFinite(loss))]);
  const values = series.flatMap(([, points]) => points.map(([, loss]) => loss));
  if (!values.length) return null;
  const [low, high, last] = [Math.min(...values), Math.max(...values), Math.max(1, history.at(-1).step)];
  const x = (step) => left + (step / last) * (width - left - edge);
  const y = (loss) => edge + (high > low ? (high - loss) / (high - low) : 0.5) * (height - bottom - edge);
  return h("figure", {}, h("figcaption", {}, name),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${name}, by step` },
      [...new Set([low, (low + high) / 2, high])].map((loss) => [
        svg("line.rule", { x1: left, x2: width - edge, y1: y(loss), y2: y(loss) }),
        svg("text", { x: left - 6, y: y(loss) + 4, "text-anchor": "end" }, loss.toPrecision(3))]),
      svg("text", { x: left, y: height - 4 }, "0"),
      svg("text", { x: width - edge, y: height - 4, "text-anchor": "end" }, `step ${number(last)}`),
      bestStep > 0 && bestStep < last && svg("line.best", { x1: x(bestStep), x2: x(bestStep), y1: edge, y2: height - bottom }),
      // The first point stands twice, so that a single one still shows as a dot.
      series.map(([part, points]) => points.length > 0 && svg(`polyline.${part}`,
        { points: [points[0], ...points].map(([step, loss]) => `${x(step)},${y(loss)}`).join(" ") }))));
}
