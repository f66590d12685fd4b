// The corrections that the page was built with, and the user's changes to them.
//
// A page on disk cannot see whether the corrections file has been edited since. So it never replaces
// that file: it saves its changes under a new name, and the workflow reads them all in turn.

const format = report.corrections;
const rowKey = (row) => JSON.stringify([row.action, row.recording, row.start, row.end]);
const applied = new Map(format.rows.map((row) => [rowKey(row), row]));
const STORE = `voicemill 1 ${location.pathname}`; // the version of what is stored, not of the files
// A change is a row with `undo`, `savedAs` (the files that hold it as it now is) and `wasSaved`.
let changes, byRecording;
let isStored = true;

const isApplied = (change) =>
  change.undo ? !applied.has(rowKey(change)) : applied.get(rowKey(change))?.value === change.value;
const isOfPeople = (row) => format.of_people.includes(row.action);
const unsaved = () => [...changes.values()].filter((change) => !change.savedAs.length);
const rowsOf = (recording) => byRecording.get(recording) ?? [];

function loadChanges() {
  let stored = [];
  try {
    stored = JSON.parse(localStorage.getItem(STORE)) ?? [];
  } catch {
    isStored = false;
  }
  const isDone = (change) =>
    change.savedAs.some((name) => format.files.includes(name)) ||
    (change.savedAs.length && change.savedAt < Date.parse(report.built) && isApplied(change));
  changes = new Map(stored.filter((change) => !isDone(change)).map((change) => [rowKey(change), change]));
  changed();
}

function changed() {
  const rows = [...new Map([...applied, ...changes]).values()].filter((row) => !row.undo);
  byRecording = Map.groupBy(rows, (row) => row.recording);
  const button = document.getElementById("save");
  const waiting = unsaved().length;
  button.disabled = !changes.size;
  button.classList.toggle("primary", waiting > 0);
  button.textContent = waiting ? `Save ${count(waiting, "change")}` : changes.size ? "Save again" : "Nothing to save";
  try {
    localStorage.setItem(STORE, JSON.stringify([...changes.values()]));
  } catch {
    isStored = false;
  }
}

function noteRow({ action, recording, start, end, value = "", length }, undo) {
  const change = { action, recording, start, end, value, length, undo, savedAs: [] };
  // Once a row is in a saved file, only another row can take it back.
  change.wasSaved = changes.get(rowKey(change))?.wasSaved;
  if (isApplied(change) && !change.wasSaved) changes.delete(rowKey(change));
  else changes.set(rowKey(change), change);
}

const setRow = (row, undo = false) => (noteRow(row, undo), changed());
const undoRow = (row) => setRow(row, true);
const newRow = (action, recording, { start, end }) =>
  ({ action, recording: recording.name, start, end, length: recording.length });
const rowFor = (action, recording, { start, end }) =>
  rowsOf(recording.name).find((row) => row.action === action &&
    Math.max(Math.abs(row.start - start), Math.abs(row.end - end)) <= format.same_edge);
const skipsOver = (recording, { start, end }) =>
  rowsOf(recording.name).filter((row) => row.action === "skip" && row.start < end && (row.end ?? Infinity) > start);

function changesAsTable() {
  // With its unit, a time is text to a spreadsheet, which would read 12.5 as a date in some languages.
  const time = (seconds) => (seconds == null ? "" : `${seconds.toFixed(3)}s`);
  const cell = (text = "") => {
    const guarded = text.replace(/^(?='*[=+@-])/, "'");
    return /["\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
  };
  const notText = new RegExp(`^${format.not_text}`, "i");
  const version = Math.max(...new Set([...changes.values()].map((row) => format.versions[row.action])));
  const rows = [...changes.values()].map((row) => ({
    action: row.undo ? `undo ${row.action}` : row.action,
    recording: row.recording,
    value: row.undo ? "" : row.action === "name" ? row.value.replace(notText, "'") : row.value,
    ...Object.fromEntries(["start", "end", "length"].map((name) => [name, time(row[name])])),
  }));
  const lines = [{ action: "format", value: String(version) }, ...rows].map((row) =>
    format.columns.map((name) => cell(row[name])));
  // Without the byte order mark, Excel would not take the file for UTF-8.
  return `\ufeff${[format.columns, ...lines].map((line) => `${line.join("\t")}\r\n`).join("")}`;
}

function save() {
  if (!changes.size) return;
  const now = new Date();
  const stamp = now.toISOString().replace(/[-:.Z]/g, "").replace("T", "-");
  const name = `${format.stem}-${stamp}.tsv`;
  const address = URL.createObjectURL(new Blob([changesAsTable()], { type: "text/tab-separated-values" }));
  h("a", { href: address, download: name }).click();
  for (const change of changes.values()) {
    Object.assign(change, { savedAs: [...change.savedAs, name], savedAt: now.getTime(), wasSaved: true });
  }
  changed();
  notify(h("b", {}, "One more step. "), "Move ", h("code", {}, name), " from your downloads into ",
    h("code", {}, format.folder), ", under that name and beside any earlier ones. Then run ",
    h("code", {}, "voicemill run report"), " and reload this page.");
}

addEventListener("beforeunload", (event) => !isStored && unsaved().length && event.preventDefault());
