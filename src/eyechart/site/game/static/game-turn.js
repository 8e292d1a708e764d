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

  // A browser shows the last picture until the next has loaded, so that one is hidden meanwhile.
  function showPicture(address) {
    const picture = part("picture");
    if (picture.getAttribute("src") === address) return;
    picture.onload = () => showOnly({ loading: false, unloaded: false });
    picture.onerror = () => showOnly({ loading: false, unloaded: true });
    part("retry").onclick = () => {
      picture.removeAttribute("src");
      showPicture(address);
    };
    showOnly({ loading: true, unloaded: false, reminder: false });
    picture.src = address;
  }

  const isInView = () => part("picture").complete && part("picture").naturalWidth > 0;

  function isForeign(typed) {
    const script = part("ask").dataset.language === "zh" ? /\p{Script=Han}/u : /\p{Script=Latin}/u;
    return /\p{L}/u.test(typed) && !script.test(typed);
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
      if (!isInView()) return;
      input.value = "";
      showOnly({ blank: false, reminder: false });
      answer(typed);
    };
    part("ask").addEventListener("submit", (event) => {
      event.preventDefault();
      if (isComposing) return;
      // Only once, since a list may have a word in another script.
      const [blank, reminder] = [!eyechartMatch.normalise(input.value), isForeign(input.value) && part("reminder").hidden];
      if (!blank && !reminder) return send(input.value);
      showOnly({ blank, reminder });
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

  return { part, say, showOnly, named, line, row, reveal, showPicture, onAnswer, stored };
})();
