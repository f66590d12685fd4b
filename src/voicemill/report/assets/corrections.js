// Every correction: those in the files, and those made on this page.

const ACTIONS = { text: "Text", drop: "Drop", skip: "Do not use", name: "Name", exclude: "Exclude" };

function correctionsView() {
  const rows = [...new Map([...applied, ...changes]).values()].sort((a, b) =>
    changes.has(rowKey(b)) - changes.has(rowKey(a)) || a.recording.localeCompare(b.recording) || a.start - b.start);
  const list = table("corrections", ["Action", "Recording", "Time", "Text or name", "State", ""], []);
  const names = namesBy(peopleRows());
  onDemand(list.querySelector("tbody"), rows, (row) => correctionRow(row, names));
  return card(count(rows.length, "correction"),
    ["Fix or drop a clip under Clips, or mark a stretch under Recordings. Saving downloads your changes as a new " +
      "file, so that none already made can be lost. Move it into ", h("code", {}, format.folder), ", and run ",
      h("code", {}, "voicemill run report"), ". A dropped clip is then replaced from the speaker's reserve."],
    rows.length > 0 && list);
}

function correctionRow(row, names) {
  const change = changes.get(rowKey(row));
  const state = !change ? `applied (${row.source})` : change.savedAs.length ? "saved, not yet applied" : "not saved";
  const flip = () => {
    const rivals = row.undo ? rivalsOf(row) : [];
    rivals.forEach(undoRow);
    setRow(row, !row.undo);
    if (rivals.length) return show();
    const now = changes.get(rowKey(row)) ?? applied.get(rowKey(row)) ?? { ...row, undo: true, gone: true };
    const next = correctionRow(now, names);
    element.replaceWith(next);
    next.querySelector("button").focus();
  };
  const part = isOfPeople(row) && partOf(row);
  const origin = part?.uncorrected;
  const whose = part && (row.action === "name" ? origin && origin !== row.value && `found as ${origin}` : names.get(part));
  const element = h(row.undo ? "tr.undone" : "tr", {},
    h("td", {}, ACTIONS[row.action]), h("td", {}, row.recording),
    h("td.time", {}, `${clock(row.start, 1)} to ${row.end == null ? "the end" : clock(row.end, 1)}`),
    h("td", {}, row.value, whose && h(row.value ? "small" : "span", {}, whose)),
    h("td.muted", {}, row.gone ? "undone" : state),
    h("td", {}, h("button", { onclick: flip }, row.undo ? "Restore" : "Undo")));
  return element;
}
