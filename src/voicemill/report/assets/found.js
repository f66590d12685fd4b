// The people found in the mixed recordings, to hear, name, merge, split and exclude.

const PEOPLE_AT_ONCE = 30;
const PARTS_AT_ONCE = 6;
const builtAs = new Map(report.speakers.map((speaker) => [speaker.speaker, speaker]));
const mostAlike = new Map(talk.alike);
const sampleSound = (part, sample = part.samples[0]) =>
  sample.audio ? { audio: sample.audio } : soundOf({ recording: talk.recordings[part.recording], ...sample });
const isSame = (first, second) => first.length === second.length && first.every((own, index) => own === second[index]);

function foundView() {
  const [list, more] = [h("div.people"), h("button", { onclick: () => ((shown += PEOPLE_AT_ONCE), draw()) })];
  let [people, cards, shown] = [[], new Map(), PEOPLE_AT_ONCE];

  // A card stays for as long as its parts do. A name is taken when its field loses the focus, and the click that
  // caused this must still find its button.
  function draw() {
    people = peopleBy(peopleRows());
    cards = new Map(people.slice(0, shown).map((person) => {
      const old = cards.get(person.parts[0]);
      const own = old && isSame(old.parts, person.parts) ? old : personCard(person, edit);
      own.update(person);
      return [person.parts[0], own];
    }));
    const elements = [...cards.values()].map((own) => own.element);
    if (!isSame(elements, [...list.children])) fill(list, elements);
    fill(more, `Show more: ${number(people.length - shown)} to go`).hidden = people.length <= shown;
  }

  function apply(rows, part, wording) {
    const [before, earlier] = [peopleRows(), new Set(cards.values())];
    const barredFolders = people.filter((person) => person.excluded && folders.has(person.name));
    adopt(rows);
    const at = peopleBy(rows).findIndex((person) => person.parts.includes(part));
    shown = Math.max(shown, at + 1);
    draw();
    const own = cards.get(people[at]?.parts[0]);
    if (own && !earlier.has(own)) own.element.focus();
    const undo = () => (adopt(before), list.isConnected ? draw() : show(), notify("Undone."));
    // A row can exclude a folder only through a part that joins it.
    const freed = barredFolders.find(({ name }) => !people.some((person) => person.name === name));
    notify(wording, " ",
      freed && h("b", {}, `The folder ${freed.name} is no longer excluded: list it under select.exclude. `),
      h("button", { onclick: undo }, "Undo"));
  }

  const edit = {
    everyone: () => [...people, ...[...folders.difference(new Set(people.map((own) => own.name)))]
      .map((name) => ({ name, parts: [] }))],
    // Someone else's name, however it is spelt, makes them one speaker.
    name(person, parts, typed, who = person.name) {
      const others = edit.everyone().filter((own) => own.name !== person.name || folders.has(own.name));
      const other = others.find((own) => own.name === typed) ?? others.find((own) => plain(own.name) === plain(typed));
      const name = other?.name ?? typed;
      if (name === person.name) return draw();
      apply(withNames(peopleRows(), [...parts, ...(other?.parts ?? [])].map((part) => [part, name])), parts[0],
        other ? `${who} joins ${name}.` : `${who} is now ${name}.`);
    },
    reset: ({ name, parts }) =>
      apply(withNames(peopleRows(), parts.map((part) => [part, part.uncorrected])), parts[0], `${name} is as found.`),
    split(person, part) {
      const taken = new Set(edit.everyone().map((own) => plain(own.name)));
      // By its place, since a serial number could come to mean another voice, and get that one's speaker id.
      const file = tidy(talk.recordings[part.recording].name.split("/").at(-1).slice(0, 60).toWellFormed());
      let name = `someone at ${clock(part.samples[0].start)} of ${file}`;
      while (taken.has(plain(name))) name += "+";
      edit.name(person, [part], name, "That voice");
    },
    exclude: (person) => apply(withExcluded(peopleRows(), person, !person.excluded), person.parts[0],
      `${person.name} is ${person.excluded ? "no longer " : ""}excluded.`),
  };

  draw();
  return [
    h("p.banner", {}, h("b", {}, "A voice needs its owner's consent. "), "Exclude everyone who has not given theirs."),
    h("p.intro", {}, "Each row is one voice in one recording. Listen down a speaker's rows for someone who does not " +
      "belong. Then save, and run again: the other tabs show the speakers as they were until then."),
    list, h("p.more", {}, more),
  ];
}

function personCard(person, edit) {
  const { parts } = person;
  const name = h("input.name", { maxlength: format.longest_name, "aria-label": "Name", title: "Type a name",
    spellcheck: "false", onchange: rename });
  const [facts, origins, rows] = [h("p.facts"), h("p.origins"), h("tbody")];
  const exclude = h("button", { onclick: () => edit.exclude(person) });
  const element = h("section.card.person", { tabindex: -1 },
    h("div.toolbar", {}, name, h("span.gap"), mergeControl(() => person, edit), exclude),
    facts, h("div.wide", {}, h("table.parts", {}, rows)), origins);

  function rename() {
    const typed = tidy(name.value.toWellFormed());
    if (typed) edit.name(person, parts, typed);
    else edit.reset(person);
    name.value = person.name;
  }

  const partRow = (part) => {
    const recording = talk.recordings[part.recording].name;
    return h("tr", {},
      h("th", { scope: "row" }, recording), h("td.figure", {}, duration(part.seconds)),
      h("td.pair", {}, part.samples.map((sample) =>
        playButton(sampleSound(part, sample), `Hear ${recording} at ${clock(sample.start)}`, clock(sample.start)))),
      h("td", {}, part.given ? h("span.muted", {}, "named in an RTTM file or a manifest")
        : part.penalty > 0 && h("span.hint", {}, "unlike the rest")),
      h("td", {}, !part.given && parts.length > 1 &&
        h("button", { title: "This recording's voice is someone else", onclick: () => edit.split(person, part) },
          "Someone else")));
  };
  // The surest part, to compare with, and then those most likely to be wrong.
  const ordered = [parts[0], ...parts.slice(1).sort((a, b) => b.penalty - a.penalty)];
  const rest = h("tr", {}, h("td", { colspan: 5 }, h("button", {
    onclick: () => rest.replaceWith(...ordered.slice(PARTS_AT_ONCE).map(partRow)) }, `Show all ${parts.length}`)));
  fill(rows, ordered.slice(0, PARTS_AT_ONCE).map(partRow), parts.length > PARTS_AT_ONCE && rest);

  function update(now) {
    const [built, isFolder] = [builtAs.get(now.name), folders.has(now.name)];
    if (now.name !== person.name || document.activeElement !== name) name.value = now.name;
    person = now;
    element.ariaLabel = now.name;
    element.classList.toggle("excluded", now.excluded);
    exclude.textContent = now.excluded ? "Allow again" : "Exclude";
    const isBuilt = parts.every((part) => part.speaker === now.name && part.excluded === now.excluded) &&
      builtParts.get(now.name).length === parts.length;
    const originOf = (part) => (part.uncorrected !== now.name || part.given ? part.uncorrected : part.found_as);
    const sources = [...Map.groupBy(parts, originOf)];
    const named = sources.filter(([source]) => source && source !== now.name);
    const isMerged = isFolder || sources.length > 1;
    fill(facts,
      now.excluded && h("span.state", {}, isFolder ? "excluded, with their folder" : "excluded"),
      h("span", {}, `${duration(sum(parts.map((part) => part.seconds)))} in ` +
        count(new Set(parts.map((part) => part.recording)).size, "recording")),
      isFolder && h("span", {}, "joins the folder of this name"),
      !isMerged && named.map(([source]) => h("span", { title: "Empty the name to go back" }, `found as ${source}`)),
      isBuilt ? h("a", { href: link("recordings", built) }, `${built.selected ? "Selected" : "Left out"}: ${built.reason}`)
        : h("span.hint", {}, "from the next run"));
    fill(origins, isMerged && named.map(([source, own]) =>
      h("button", { onclick: () => edit.name(person, own, source, `A part of ${person.name}`) }, `Separate ${source}`)));
  }

  return { element, parts, update };
}

// Choosing is not yet merging, so that the other can be heard first.
function mergeControl(personNow, edit) {
  const prompt = h("option", { value: "" }, "Same person as…");
  // Filled when it is wanted: every card's list has every speaker.
  const choice = h("select", { "aria-label": "Same person as", onfocus: offer, onchange: offerSound }, prompt);
  const buttons = h("span.pair");

  function offer() {
    const [{ name, parts }, chosen] = [personNow(), choice.value];
    const alike = mostAlike.get(parts[0].speaker) ?? [];
    const rank = (own) => alike.findIndex((near) => near === own.name || own.parts.some((part) => part.speaker === near));
    const others = edit.everyone().filter((own) => own.name !== name && own.name.length <= format.longest_name);
    const group = (label, members) => members.length > 0 && h("optgroup", { label },
      members.map((own) => h("option", { value: own.name, selected: own.name === chosen && "" }, own.name)));
    fill(choice, prompt,
      group("Most alike first", others.filter((own) => rank(own) >= 0).sort((a, b) => rank(a) - rank(b))),
      group("Others", others.filter((own) => rank(own) < 0)));
    if (choice.value !== chosen) offerSound();
  }

  function offerSound() {
    const other = edit.everyone().find((own) => own.name === choice.value);
    const sound = other && (other.parts.length ? sampleSound(other.parts[0]) : builtAs.get(other.name)?.sample);
    const merge = () => {
      // They may have been renamed since they were chosen.
      const { name } = edit.everyone().find((own) => own.parts.includes(other.parts[0])) ?? other;
      choice.value = "";
      fill(buttons);
      edit.name(personNow(), personNow().parts, name);
    };
    fill(buttons, sound && playButton(sound, `Hear ${other.name}`),
      other && h("button.primary", { onclick: merge }, "Merge"));
  }

  return [choice, buttons];
}
