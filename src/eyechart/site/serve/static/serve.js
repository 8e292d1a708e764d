// The page of `eyechart season serve`. The server has the game; this shows what it says.
"use strict";

(() => {
  const { part, say, showOnly, line, row, reveal, showPicture, onAnswer, stored } = eyechartTurn;
  const DRAFT = "eyechart draft";
  const tab = () => (location.hash === "#to-guess" ? "guess" : "draw");
  let state = null;
  let draftOf = null;
  let saved = "[]";
  let requests = Promise.resolve();
  let polling;

  const pen = () => ({ colour: document.querySelector("[name=colour]:checked").value, width: Number(part("width").value) });
  const canvas = eyechartCanvas(part("canvas"), pen, (strokes) => {
    const draft = { turn: draftOf, strokes: [...strokes] };
    stored(DRAFT, draft); // For strokes that are made while the server is down.
    if (state.draw.is_open && JSON.stringify(strokes) !== saved) request("draft", draft);
    saved = JSON.stringify(strokes);
    part("send").disabled = part("clear").disabled = !strokes.length;
    part("undo").disabled = !canvas.canUndo();
  });

  async function send(path, body) {
    let error = "gone";
    try {
      const response = await fetch(path + location.search, body && { method: "POST", body: JSON.stringify(body) });
      if (response.ok) [state, error] = [await response.json(), null];
      else if (response.status !== 403) error = await response.text();
    } catch {}
    // A refusal stays in view while guesses land.
    if (error || (body && path !== "more") || part("error").textContent === say("gone")) {
      part("error").textContent = error ? say(error in part("texts").dataset ? error : "broken") : "";
      showOnly({ error });
    }
    if (error === "stale") return send("state");
    if (state) show();
    clearTimeout(polling);
    if (state?.waiting) polling = setTimeout(() => request("state"), error ? 2000 : 300);
  }

  // One at a time, so that a late reply never replaces a newer one.
  const request = (path, body) => (requests = requests.then(() => send(path, body)));
  const next = (kind) => request("next", { kind, turn: state[kind]?.turn ?? "" });

  function showDrawing(turn) {
    const isDone = !state.left.draw && !turn?.is_open;
    showOnly({ "drawing-turn": turn, "no-words": isDone, "next-word": !isDone, unguessed: state.unguessed });
    part("lacking").textContent = say("lacking", { n: state.unguessed });
    showOnly({ earlier: state.earlier.length });
    part("earlier-list").replaceChildren(...state.earlier.flatMap(({ word, said }) => {
      const list = Object.assign(document.createElement("ul"), { className: "said" });
      list.append(...said.map(line));
      return [Object.assign(document.createElement("h4"), { textContent: word }), list];
    }));
    if (!turn) return;
    part("to-draw").textContent = turn.word;
    showOnly({ canvas: turn.is_open, tools: turn.is_open, guessed: !turn.is_open, drawn: turn.picture, foul: turn.foul });
    if (draftOf !== turn.turn) {
      const draft = stored(DRAFT);
      draftOf = turn.turn;
      const [here, there] = [draft?.turn === turn.turn ? draft.strokes : [], turn.draft ?? []];
      saved = JSON.stringify(there);
      canvas.start(here.length > there.length ? here : there);
    }
    if (turn.is_open) return;
    if (turn.picture) part("drawn").src = turn.picture;
    part("foul").textContent = turn.foul ? say(turn.foul) : "";
    // Only when it has changed, or a screen reader would read it at every poll.
    const said = JSON.stringify(turn.said);
    if (part("models").dataset.said !== said) part("models").replaceChildren(...turn.said.map(line));
    part("models").dataset.said = said;
  }

  function showGuessing(turn) {
    const isDone = !state.left.guess && !turn?.is_open;
    showOnly({ "guessing-turn": turn, "no-drawings": isDone, next: !isDone });
    if (!turn) return;
    showPicture(turn.picture);
    showOnly({ ask: turn.is_open, answer: !turn.is_open, others: turn.said?.length });
    if (!turn.is_open) reveal(turn);
  }

  function show() {
    for (const kind of ["draw", "guess"]) {
      part(`tab-${kind}`).ariaCurrent = kind === tab() ? "page" : null;
    }
    for (const link of document.querySelectorAll(".masthead a")) {
      Object.assign(link, { search: location.search, hash: location.hash });
    }
    showOnly({ drawing: tab() === "draw", guessing: tab() === "guess", standing: state.scores.length });
    showDrawing(state.draw);
    showGuessing(state.guess);
    part("scores").replaceChildren(...state.scores.map((each) => row(each.name, each.draw, each.guess)));
  }

  // A word is dealt only when its tab is open, since a word that was shown can't be guessed.
  async function open() {
    await request("state");
    if (state && !state.left[tab()] && !state[tab()]?.is_open) await request("more", {});
    if (state && !state[tab()] && state.left[tab()]) await next(tab());
  }

  for (const button of document.querySelectorAll(".more")) button.addEventListener("click", open);
  part("error").addEventListener("click", () => showOnly({ error: false }));
  part("clear").addEventListener("click", canvas.clear);
  part("undo").addEventListener("click", canvas.undo);
  addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key === "z" && part("tools").offsetParent) canvas.undo();
  });
  part("send").addEventListener("click", async () => {
    await request("draw", { turn: state.draw.turn, strokes: canvas.get() });
    part("guessed").focus();
  });
  for (const id of ["skip", "next-word"]) {
    part(id).addEventListener("click", () => {
      if (id === "skip" && !confirm(say("skip_asks"))) return;
      next("draw").then(() => part("to-draw").scrollIntoView({ block: "nearest" }));
    });
  }
  part("ask-again").addEventListener("click", () => request("again", {}));
  onAnswer((typed) => request("guess", { turn: state.guess.turn, typed }).then(() => part("verdict").focus()));
  part("next").addEventListener("click", () => next("guess").then(() => part("guess").focus()));
  document.querySelector(".skip").addEventListener("click", (event) => {
    event.preventDefault();
    part("content").focus();
  });
  addEventListener("hashchange", open);
  open();
})();
