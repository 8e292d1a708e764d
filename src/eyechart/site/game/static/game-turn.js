// A turn at guessing. Whatever a model or the reader wrote goes in as text, never as markup.
"use strict";

const eyechartTurn = (() => {
  const part = (id) => document.getElementById(id);

  function say(key, values = {}) {
    return part("texts").dataset[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
  }

  function showOnly(shown) {
    for (const [id, isShown] of Object.entries(shown)) part(id).hidden = !isShown;
  }

  const named = ({ name, role }) => (role ? `${name} · ${say(role)}` : name);

  function line(said) {
    const item = part(`said-${said.outcome}`).content.cloneNode(true);
    if (said.text) item.querySelector("bdi").textContent = said.text;
    item.querySelector("small").textContent = named(said);
    return item;
  }

  function row(name, ...figures) {
    const made = document.createElement("tr");
    made.append(Object.assign(document.createElement("th"), { scope: "row", textContent: name }));
    for (const share of figures) made.insertCell().textContent = share?.of ? say("share", share) : "–";
    return made;
  }

  function reveal({ accepted: [word, ...synonyms], typed, hit, drawer, said }) {
    const texts = { word, synonyms: synonyms.join(" · "), typed, drawer };
    for (const [id, text] of Object.entries(texts)) part(id).textContent = text;
    part("said").replaceChildren(...said.map(line));
    showOnly({ right: hit, wrong: !hit && typed, yours: typed, also: synonyms.length });
  }

  // `answer` gets what was typed, or "" for giving up.
  function onAnswer(answer) {
    const input = part("guess");
    let isComposing = false;
    input.addEventListener("compositionstart", () => (isComposing = true));
    input.addEventListener("compositionend", () => (isComposing = false));
    // Enter also picks a candidate in Chinese input. Safari has ended the composition by then.
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.isComposing || event.keyCode === 229)) event.preventDefault();
    });
    input.addEventListener("input", () => showOnly({ blank: false }));
    const send = (typed) => {
      input.value = "";
      showOnly({ blank: false });
      answer(typed);
    };
    part("ask").addEventListener("submit", (event) => {
      event.preventDefault();
      if (isComposing) return;
      if (eyechartMatch.normalise(input.value)) return send(input.value);
      showOnly({ blank: true });
      input.focus();
    });
    part("give-up").addEventListener("click", () => send(""));
  }

  // The second half of a double click, or a held key, would land on whatever has just appeared.
  function ignoreRepeat(event) {
    const isRepeat = event.detail > 1 || (event.repeat && event.key === "Enter");
    if (!isRepeat || !event.target.closest("button:not([data-repeats]), a, input") ) return;
    event.preventDefault();
    event.stopPropagation();
  }
  for (const kind of ["click", "keydown"]) addEventListener(kind, ignoreRepeat, true);

  // A private window may refuse storage. The game then lasts until the page is left.
  function stored(key, value) {
    try {
      if (value === undefined) return JSON.parse(localStorage.getItem(key));
      localStorage.setItem(key, JSON.stringify(value));
    } catch {}
    return null;
  }

  return { part, say, showOnly, named, line, row, reveal, onAnswer, stored };
})();
