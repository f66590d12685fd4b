const $ = (selector) => document.querySelector(selector);
let current = new AbortController();

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${$("#key").value.trim()}` };
  const response = await fetch(`v1/audio/${path}`, { ...options, headers });
  if (response.status === 401) {
    $("#unlock").hidden = false;
    throw new Error($("#key").value ? "That key is wrong." : "This service needs its API key.");
  }
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

function show(error) {
  if (error.name !== "AbortError") $("#status").textContent = error.message;
}

async function speak(button, voice) {
  current.abort();
  current = new AbortController();
  for (const other of document.querySelectorAll("#speakers button")) other.ariaCurrent = other === button;
  const audio = $("audio");
  audio.pause();
  $("#status").textContent = "Working…";
  const body = JSON.stringify({ input: $("#text").value, voice, speed: $("#speed").valueAsNumber });
  const sound = await (await call("speech", { method: "POST", body, signal: current.signal })).blob();
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(sound);
  $("#status").textContent = "";
  await audio.play();
}

async function listSpeakers() {
  const { voices } = await (await call("voices")).json();
  const buttons = voices.map(({ name }) => {
    const button = document.createElement("button");
    button.textContent = name;
    button.onclick = () => speak(button, name).catch(show);
    return button;
  });
  $("#speakers").replaceChildren($("legend"), ...buttons);
  $("#unlock").hidden = true;
  $("#status").textContent = "";
}

$("#speed").oninput = () => ($("#shown-speed").value = $("#speed").value);
$("#unlock").onsubmit = (event) => {
  event.preventDefault();
  listSpeakers().catch(show);
};
listSpeakers().catch(show);
