// One sound at a time. A sound is { audio, from, to }: a file under the results folder, and seconds in it.

const audio = document.querySelector("audio");
let playing = null;

function stop() {
  audio.pause();
  playing?.element.classList.remove("playing");
  playing = null;
}

// `element` gets the class "playing", and the variable --played from 0 to 1.
function play(sound, element) {
  stop();
  const own = (playing = { ...sound, element });
  const address = sound.audio.split("/").map(encodeURIComponent).join("/");
  if (audio.getAttribute("src") !== address || audio.error) audio.src = address;
  audio.currentTime = sound.from ?? 0;
  element.style.setProperty("--played", 0);
  element.classList.add("playing");
  // It is also refused when the next sound cuts in. A file that fails raises the event "error".
  audio.play().catch(() => playing === own && !audio.error && stop());
  const frame = () => playing === own && (follow(), requestAnimationFrame(frame));
  frame();
}

function follow() {
  if (!playing) return;
  const [from, to] = [playing.from ?? 0, playing.to ?? audio.duration];
  playing.element.style.setProperty("--played", (audio.currentTime - from) / (to - from) || 0);
  if (audio.currentTime >= to) stop();
}

const toggle = (sound, element) => (playing?.element === element ? stop() : play(sound, element));

function playButton(sound, label, text) {
  const button = h("button.play", { "aria-label": label, title: label, onclick: () => toggle(sound, button) }, text);
  return button;
}

audio.addEventListener("timeupdate", follow); // a hidden tab gets no frames
audio.addEventListener("ended", stop);
audio.addEventListener("error", () => {
  stop();
  const address = audio.getAttribute("src");
  const tidied = [". If you ran ", h("code", {}, "voicemill tidy"), ", only the kept clips play, until you run ",
    h("code", {}, "voicemill tidy --undo")];
  notify("Cannot play ", h("code", {}, address), ...(address.startsWith("work/") ? tidied : []),
    ". The page plays the files around it, so it must stay in the results folder. If it is there, build it again: ",
    h("code", {}, "voicemill run report"));
});
