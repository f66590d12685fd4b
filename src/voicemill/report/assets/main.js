// The address picks the view: #view, or #view/speaker.

const VIEWS = {
  speakers: speakersView,
  ...(talk.parts.length > 0 && { found: foundView }),
  clips: clipsView,
  recordings: recordingsView,
  coverage: coverageView,
  voice: voiceView,
  corrections: correctionsView,
};
const main = document.querySelector("main");
let current = selected[0];

function show() {
  const asked = location.hash.slice(1).split("/")[0];
  const view = Object.hasOwn(VIEWS, asked) ? asked : "speakers";
  current = report.speakers.find((own) => new URL(link(view, own), location).hash === location.hash) ?? current;
  stop();
  fill(main, VIEWS[view](current));
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${view}` ? "page" : null;
}

function navigate() {
  show();
  scrollTo(0, 0);
  main.querySelector("[data-start]")?.focus({ preventScroll: true });
}

addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s") {
    event.preventDefault();
    main.querySelector(".name:focus")?.blur(); // which takes the name that is being typed
    document.getElementById("save").click();
  } else if (event.key === "Escape") {
    stop();
    document.getElementById("notice").hidden = true;
  } else if (!event.metaKey && !event.target.matches("textarea, select, input:not([type=checkbox])")) {
    const control = [...main.querySelectorAll("[data-key]")].find((own) => own.dataset.key === event.key);
    if (control) event.preventDefault(), control.focus(), control.click();
  }
});
addEventListener("hashchange", navigate);
// The page may be open twice, and neither may overwrite the other's changes.
addEventListener("storage", (event) => event.key === STORE && (loadChanges(), show()));
document.getElementById("save").addEventListener("click", () => {
  save();
  if (location.hash === "#corrections") show();
});
document.querySelector("footer").textContent = `Built on ${new Date(report.built).toLocaleString()}`;
loadChanges();
navigate();
