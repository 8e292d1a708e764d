// The quiz: rounds of ten words that the reader has not seen.
"use strict";

function eyechartPlay(words) {
  const { part, say, showOnly, named, row, reveal, showPicture, onAnswer, stored } = eyechartTurn;
  const ROUND = 10;
  // The data's address changes with its content, so another build starts afresh.
  const KEY = `eyechart ${part("quiz").dataset.key}`;
  const anyOf = (count) => Math.floor(Math.random() * count);
  const unseen = (seen) => [...words.keys()].filter((n) => !seen.includes(n));
  let game;

  function newRound(seen, past = []) {
    const isPractice = !unseen(seen).length;
    const left = isPractice ? [...words.keys()] : unseen(seen);
    const turns = [];
    while (left.length && turns.length < ROUND) {
      const [word] = left.splice(anyOf(left.length), 1);
      turns.push([word, anyOf(words[word].drawings.length)]);
    }
    return { seen, isPractice, turns, answers: [], at: 0, past };
  }

  function turn(n) {
    const [word, drawing] = game.turns[n];
    const { accepted, drawings } = words[word];
    const typed = game.answers[n];
    return { accepted, ...drawings[drawing], typed, hit: eyechartMatch.isHit(typed ?? "", accepted) };
  }

  const answered = () => game.answers.map((_, n) => turn(n));
  const hitsIn = (turns) => turns.filter((each) => each.hit).length;

  // Each model's hits, and the reader's on the same drawings. References come last.
  function scores() {
    const found = new Map();
    for (const { said, hit } of answered()) {
      for (const { name, role, outcome } of said) {
        if (role === "own" || outcome === "missing") continue;
        const own = found.get(name) ?? { name, role, hits: 0, yours: 0, of: 0 };
        found.set(name, { ...own, hits: own.hits + (outcome === "hit"), yours: own.yours + hit, of: own.of + 1 });
      }
    }
    return [...found.values()].sort((a, b) => Boolean(a.role) - Boolean(b.role) || b.hits / b.of - a.hits / a.of);
  }

  function showTurn() {
    const now = turn(game.at);
    const isAnswered = now.typed !== undefined;
    showPicture(now.picture);
    if (game.at + 1 < game.turns.length) new Image().src = turn(game.at + 1).picture;
    showOnly({ ask: !isAnswered, answer: isAnswered });
    if (isAnswered) reveal(now);
    part("next").textContent = say(game.at + 1 < game.turns.length ? "next" : "finish");
    const counted = scores().filter(({ role }) => !role);
    const [theirs, guesses] = ["hits", "of"].map((key) => counted.reduce((sum, each) => sum + each[key], 0));
    const tally = { yours: hitsIn(answered()), rounds: game.answers.length, theirs, guesses };
    part("tally").textContent = tally.rounds && !game.isPractice ? say("tally", tally) : "";
  }

  function showEnd() {
    const [turns, models] = [answered(), scores()];
    const result = say("result", { hits: hitsIn(turns), of: turns.length });
    part("result").textContent = result;
    part("scores").replaceChildren(...models.map((each) => row(named(each), each, { ...each, hits: each.yours })));
    const best = models.filter(({ role }) => !role).slice(0, 3);
    part("shared").value = [
      part("quiz").dataset.game,
      `${turns.map(({ hit }) => (hit ? "✓" : "✗")).join("")} ${say("share", { hits: hitsIn(turns), of: turns.length })}`,
      best.map((each) => `${each.name} ${say("share", each)}`).join(" · "),
      location.protocol.startsWith("http") ? location.origin + location.pathname : "",
    ].filter(Boolean).join("\n");
    const left = unseen(game.seen).length;
    part("left").textContent = left ? say("left", { n: left }) : say("all_seen");
    part("copied").textContent = "";
  }

  // The time of the last move tells a newer game from an older one.
  function save() {
    game.time = Date.now();
    stored(KEY, game);
  }

  function show() {
    // Opened from disk, each page may have storage of its own.
    document.querySelector(".language").hash = new URLSearchParams({ game: JSON.stringify(game) });
    const [of, isOver] = [game.turns.length, game.at === game.turns.length];
    part("progress").textContent = say("progress", { n: Math.min(game.at + 1, of), of });
    part("marks").replaceChildren(...game.turns.map((_, n) => {
      const outcome = n >= game.answers.length ? "open" : turn(n).hit ? "hit" : "miss";
      const textContent = { open: "·", hit: "✓", miss: "✗" }[outcome];
      return Object.assign(document.createElement("span"), { className: `outcome ${outcome}`, textContent });
    }));
    part("past").textContent = game.past.length ? say("past", { scores: game.past.map((each) => say("share", each)).join(" · ") }) : "";
    showOnly({ quiz: true, play: !isOver, end: isOver, practice: game.isPractice, scored: !game.isPractice });
    (isOver ? showEnd : showTurn)();
  }

  function moveOn() {
    save();
    show();
    part(part("end").hidden ? "guess" : "end").focus({ preventScroll: true });
    part("progress").scrollIntoView({ block: "nearest" });
  }

  onAnswer((typed) => {
    if (game.answers.length !== game.at) return;
    game.answers.push(typed);
    game.seen = [...new Set([...game.seen, game.turns[game.at][0]])];
    save();
    show();
    part("verdict").focus();
  });
  part("next").addEventListener("click", () => {
    game.at = game.answers.length;
    moveOn();
  });
  part("again").addEventListener("click", () => {
    const score = game.isPractice ? [] : [{ hits: hitsIn(answered()), of: game.turns.length }];
    game = newRound(game.seen, [...game.past, ...score]);
    moveOn();
  });
  part("afresh").addEventListener("click", () => {
    if (game.seen.length && !confirm(say("afresh_asks"))) return;
    game = newRound([]);
    moveOn();
  });
  part("copy").addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(part("shared").value);
      part("copied").textContent = say("copied");
    } catch {
      part("shared").select();
      part("copied").textContent = say("select");
    }
  });
  addEventListener("storage", (event) => {
    if (event.key !== KEY || !event.newValue) return;
    game = JSON.parse(event.newValue); // Another tab has played on.
    show();
  });

  const handed = new URLSearchParams(location.hash.slice(1)).get("game");
  if (handed) history.replaceState(null, "", location.pathname);
  try {
    const known = [stored(KEY), JSON.parse(handed)].filter(Boolean).sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
    game = { past: [], ...(known[0] ?? newRound([])) };
    show();
  } catch {
    game = newRound([]);
    show();
  }
  stored(KEY, game);
}
