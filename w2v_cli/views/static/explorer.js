// The pages work without this. It adds suggestions, keys, and the tie between list and map.

const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const LISTS = ["words", "positive", "negative"];

// Commas and signs part words, but not those of 1,000, covid-19 and c++.
const WORD = /(?:[^\s,，、+＋−－-]|(?<=\d),(?=\d)|(?<=\w[+-]*)[+-](?![^\x00-\x7f]))+/g;

function wordAtCursor({ value, selectionStart: cursor, dataset }) {
  if (!("several" in dataset)) return { before: "", word: value, after: "" };
  const reaches = ({ index, 0: word }) => index <= cursor && cursor <= index + word.length;
  const { index, 0: word } = [...value.matchAll(WORD)].find(reaches) ?? { index: cursor, 0: "" };
  return { before: value.slice(0, index), word, after: value.slice(index + word.length) };
}

function offerSuggestions(input) {
  const list = document.getElementById(input.getAttribute("aria-controls"));
  let typed = wordAtCursor(input);
  let latest = 0;
  let chosen = -1;

  function show(suggestions) {
    list.replaceChildren(...suggestions.map(option));
    list.hidden = !suggestions.length;
    input.ariaExpanded = String(!list.hidden);
    choose(-1);
  }

  function close() {
    latest++;
    show([]);
  }

  function option({ word, count }, index) {
    const item = Object.assign(document.createElement("li"), { id: `${list.id}-${index}` });
    const note = Object.assign(document.createElement("small"), { className: "muted" });
    note.textContent = count?.toLocaleString("en") ?? "";
    item.append(word, note);
    item.setAttribute("role", "option");
    item.addEventListener("click", () => accept(word));
    return item;
  }

  function choose(index) {
    chosen = index;
    [...list.children].forEach((item, at) => (item.ariaSelected = String(at === index)));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function accept(word) {
    const { before, after } = typed;
    const listsWords = LISTS.includes(input.name);
    const upToCursor = before + word + (listsWords && !after ? " " : "");
    input.value = upToCursor + after;
    input.setSelectionRange(upToCursor.length, upToCursor.length);
    close();
    const empty = input.form.querySelector("[role=combobox]:invalid");
    if (empty) empty.focus();
    // Only its writer knows when a list or an expression is finished.
    else if (!listsWords && input.value.trim() === word.trim()) input.form.requestSubmit();
  }

  async function ask() {
    const turn = ++latest;
    choose(-1);
    typed = wordAtCursor(input);
    const query = new URLSearchParams({ q: typed.word });
    const suggestions = await fetch(`/suggest?${query}`)
      .then((response) => response.json())
      .catch(() => []);
    if (turn === latest) show(suggestions);
  }

  // While Chinese or Korean is being composed, the keys belong to the input method.
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || event.keyCode === 229 || list.hidden) return;
    const count = list.children.length;
    if (event.key in STEPS) choose(((chosen + 1 + STEPS[event.key] + count + 1) % (count + 1)) - 1);
    else if (event.key === "Enter" && chosen >= 0) list.children[chosen].click();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("input", ask);
  input.addEventListener("blur", close);
  // Or the box would lose the focus, and close the list, before the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}

const boxes = [...document.querySelectorAll("[role=combobox]")];
const results = [...document.querySelectorAll(".list a")];
boxes.forEach(offerSuggestions);

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const at = results.indexOf(event.target);
  const inList = at >= 0 || event.target === document.body || boxes.includes(event.target);
  if (event.key === "/" && !event.target.matches("input, select")) {
    boxes[0].focus();
    boxes[0].select();
  } else if (event.key in STEPS && inList && results[at + STEPS[event.key]]) {
    results[at + STEPS[event.key]].focus();
  } else return;
  event.preventDefault();
});

// Pointing at a word lights it both in the list and on the map.
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const address = (target.closest("tr")?.querySelector("a") ?? target.closest("a"))?.getAttribute("href");
    for (const link of document.querySelectorAll(".result a")) {
      (link.closest("tr") ?? link).classList.toggle("lit", link.getAttribute("href") === address);
    }
  });
}

document.getElementById("copy")?.addEventListener("click", async ({ target: button }) => {
  button.textContent = await navigator.clipboard.writeText(location.href).then(
    () => "Copied",
    () => "Copy the address bar",
  );
  setTimeout(() => (button.textContent = "Copy link"), 2000);
});
