// Who is who in the mixed recordings, by the rows `name` and `exclude`, and the rows that change it.
//
// A part is one person's speech in one recording. A row is for the part that speaks in its stretch, and its name
// spreads to the parts that were found to be the same person. This follows corpus/people/naming.py.

const talk = report.talk;
const folders = new Set(talk.folders);
const mixedNumbers = new Map(talk.recordings.map((recording, index) => [recording.name, index]));
const timelineOf = (number) => (talk.recordings[number].timeline ??= readBlock(`mixed-${number}`));
const builtParts = Map.groupBy(talk.parts, (part) => part.speaker);
const foundTogether = Map.groupBy(talk.parts, (part) => part.found_as ?? part);
const groupOf = (part) => foundTogether.get(part.found_as ?? part);
const groupsOf = (parts) => [...new Set(parts.map(groupOf))];
// The parts that an RTTM file or a manifest gives one name can only be renamed together.
const voiceOf = (part) => part.given ?? part;
const plain = (name) => tidy(name).normalize("NFC").replaceAll(" ", "_").toUpperCase();
const anchored = (action, part, value = "") =>
  ({ ...newRow(action, talk.recordings[part.recording], part.samples[0]), value });

function partOf({ recording, start, end }) {
  const heard = new Map();
  for (const [from, to, index] of mixedNumbers.has(recording) ? timelineOf(mixedNumbers.get(recording)).turns : []) {
    const seconds = Math.min(end, to) - Math.max(start, from);
    if (seconds > 0) heard.set(index, (heard.get(index) ?? 0) + seconds);
  }
  return talk.parts[[...heard].sort((a, b) => b[1] - a[1])[0]?.[0]];
}

const peopleRows = () => [...byRecording.values()].flat().filter(isOfPeople);
const withParts = (rows, action) =>
  rows.filter((row) => row.action === action).map((row) => [row, partOf(row)]).filter(([, part]) => part);

// Each part's speaker once these rows are applied. A part that only a row made somebody's has none without it.
function namesBy(rows) {
  const said = new Map(withParts(rows, "name").map(([row, part]) => [voiceOf(part), row.value]));
  const spellings = new Map([...said.values(), ...folders].map((name) => [plain(name), name]));
  const saidOf = (part) => {
    const name = said.get(voiceOf(part)) ?? (part.given && part.uncorrected);
    return name && (folders.has(name) ? name : spellings.get(plain(name)) ?? name);
  };
  return new Map([...foundTogether.values()].flatMap((group) => {
    const options = new Set(group.map(saidOf).filter(Boolean));
    // Between several names the workflow goes by the voice, and the page by what the workflow last did.
    const spread = (part) => (options.has(part.speaker) ? part.speaker : options.values().next().value);
    return group.map((part) => [part, saidOf(part) ?? spread(part) ?? part.uncorrected]);
  }));
}

function peopleBy(rows) {
  const names = namesBy(rows);
  const barred = new Set(withParts(rows, "exclude").map(([, part]) => names.get(part)));
  return [...Map.groupBy(talk.parts, (part) => names.get(part))].filter(([name]) => name)
    .map(([name, parts]) => ({ name, parts, excluded: barred.has(name) }));
}

// `wanted` has pairs of a part and its name. Every other part keeps its name, and whoever was excluded stays so.
function withNames(rows, wanted) {
  const [before, asked] = [namesBy(rows), new Map(wanted.map(([part, name]) => [voiceOf(part), name]))];
  const want = (part) => (asked.has(voiceOf(part)) ? asked.get(voiceOf(part)) : before.get(part));
  const touched = talk.parts.filter((part) => asked.has(voiceOf(part)));
  const named = withParts(rows, "name").map(([row, part]) =>
    [asked.has(voiceOf(part)) ? { ...row, value: want(part) } : row, part]);
  const hasRow = new Set(named.map(([, part]) => voiceOf(part)));
  for (const group of groupsOf(touched)) {
    // In a split each part gets a row, since the page cannot tell which name would reach it.
    const isSplit = group.some((part) => want(part) !== want(group[0]));
    const isNamed = group.some((part) => part.given || hasRow.has(part));
    for (const part of isSplit ? group : isNamed ? group.filter((own) => own.given) : [group[0]]) {
      if (hasRow.has(voiceOf(part)) || (part.given && part.uncorrected === want(part))) continue;
      named.push([anchored("name", part, want(part)), part]);
      hasRow.add(voiceOf(part));
    }
  }
  // A speaker who is again as they were found needs no rows.
  const idle = new Set(touched.flatMap((part) => [before.get(part), want(part)]));
  for (const group of foundTogether.values()) {
    if (group.some((part) => want(part) !== part.uncorrected)) group.forEach((part) => idle.delete(want(part)));
  }
  let result = [
    ...rows.filter((row) => !partOf(row) || (row.action === "exclude" && want(partOf(row)))),
    ...named.filter(([row, part]) => row.value && !idle.has(want(part))).map(([row]) => row),
  ];
  const barred = new Set(peopleBy(rows).flatMap((person) => (person.excluded ? person.parts : [])));
  for (const person of peopleBy(result)) {
    if (!person.excluded && person.parts.some((part) => barred.has(part))) result = withExcluded(result, person, true);
  }
  return result;
}

function withExcluded(rows, { parts }, isExcluded) {
  const others = rows.filter((row) => row.action !== "exclude" || !parts.includes(partOf(row)));
  // A row for each found speaker, so that they all stay out if they come apart.
  const firsts = [...Map.groupBy(parts, (part) => part.given ?? groupOf(part)).values()].map(([part]) => part);
  return [...others, ...(isExcluded ? firsts : []).map((part) => anchored("exclude", part))];
}

// Makes these the rows of people.
function adopt(rows) {
  const [present, wanted] = [peopleRows(), rows].map((own) => new Map(own.map((row) => [rowKey(row), row])));
  for (const [key, row] of present) if (!wanted.has(key)) noteRow(row, true);
  for (const [key, row] of wanted) if (present.get(key)?.value !== row.value) noteRow(row, false);
  changed();
}

// One voice cannot have two names, so these must go when the row comes back.
function rivalsOf(row) {
  const own = row.action === "name" && partOf(row);
  return (own ? withParts(peopleRows(), "name") : [])
    .filter(([other, part]) => voiceOf(part) === voiceOf(own) && other.value !== row.value).map(([other]) => other);
}
