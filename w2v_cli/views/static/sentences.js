// Example sentences. The corpus may be private, so they need the key from the printed address.

const FEW = 6;
const MANY = 50;
const BUSY = 503;

const card = document.getElementById("sentences");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Out of the address first, so that no copied link or bookmark has it.
async function takeKey() {
  const given = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!given) return;
  history.replaceState(null, "", location.pathname + location.search);
  const response = await fetch("/key", { headers: { "X-Key": given } });
  if (response.ok) localStorage.setItem("key", await response.json());
}

function sentence({ parts: [before, word, after], source, file }) {
  const text = element("span", {}, before, element("mark", {}, word), after);
  return element("li", {}, text, element("small", { className: "muted", title: file }, source));
}

async function show(topn) {
  const query = new URLSearchParams({ q: card.dataset.word, topn });
  const headers = { "X-Key": localStorage.getItem("key") ?? "" };
  const response = await fetch(`/examples?${query}`, { headers });
  if (response.status === BUSY) return setTimeout(show, 200, topn);
  const { sentences, notes } = await response.json();
  card.querySelector("ul").replaceChildren(...sentences.map(sentence));
  card.querySelector("p").textContent = notes.join(" ");
  card.querySelector("button").hidden = sentences.length !== FEW || topn === MANY;
}

async function start() {
  await takeKey();
  if (card) await show(FEW);
}

card?.querySelector("button").addEventListener("click", () => show(MANY));
addEventListener("hashchange", start);
start();
