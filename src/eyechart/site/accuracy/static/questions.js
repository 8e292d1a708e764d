// The browser of questions. Whatever comes from a log goes into the page as text, never as HTML.
"use strict";

const PAGE_SIZE = 10;
const MARKS_PAGE_SIZE = 40;
const OUTCOMES = { c: "correct", p: "partial", w: "wrong", n: "no_answer", m: "missing" };
const SIGNS = { correct: "✓", partial: "◐", wrong: "✗", no_answer: "∅", missing: "?" };
const [form, list, statusLine, previous, next] =
  ["filters", "questions", "status", "previous", "next"].map(id => document.getElementById(id));
const filters = [...form.elements];
const waiting = new Map();
const controls = [...form.model.options].slice(1).map(option => "control" in option.dataset);
let questions = [];
let leads = {};
let page = 0;

function say(key, values = {}) {
  return list.dataset[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function optionText(select, index) {
  return select.options[index + 1].text;
}

const pageSize = () => (questions[0]?.file ? PAGE_SIZE : MARKS_PAGE_SIZE);
const isRight = initials => /^c+$/.test(initials);
// Only a board with partial marks can be put in order.
const hasPartialMarks = Boolean(form.order);
const markAt = (question, run, n) => question.marks?.[run][n] ?? Number(question.outcomes[run][n] === "c");
const rounded = value => Number(value.toFixed(9));
// A partial mark is never rounded to 0 or 1.
const markText = mark => (Number.isInteger(mark) ? mark : Math.min(Math.max(mark.toFixed(3), 0.001), 0.999));

// Over its epochs: the mean, or else 1 if all are right. NaN if a missing answer could change that.
function markOf(question, run) {
  const initials = question.outcomes[run];
  if (!hasPartialMarks) return isRight(initials) ? 1 : /[wn]/.test(initials) ? 0 : NaN;
  const total = [...initials].reduce((sum, initial, n) => sum + (initial === "m" ? NaN : markAt(question, run, n)), 0);
  return rounded(total / initials.length);
}

// The numbers of the two runs that are side by side, if there are two.
function pair() {
  return form.model.value && form.beside.value ? [form.model.value, form.beside.value].map(Number) : null;
}

// With no model chosen, the controls count only if there are no other runs.
function countedRuns() {
  if (form.model.value) return [Number(form.model.value)];
  return [...controls.keys()].filter(run => !controls[run] || controls.every(Boolean));
}

function inCategory(question) {
  return !form.category.value || question.categories.includes(Number(form.category.value));
}

function matches(question) {
  const [model, outcome] = [form.model.value, form.outcome.value];
  const runs = (["always", "never"].includes(outcome) && pair()) || countedRuns();
  const initials = runs.map(run => question.outcomes[run] || (runs.length > 1 && pair() ? "m" : "")).join("");
  const [a, b] = (pair() ?? []).map(run => markOf(question, run));
  if (!inCategory(question)) return false;
  if (!outcome) return !model || Boolean(initials);
  if (outcome === "only_b") return a < b;
  if (outcome === "only_a") return a > b;
  if (outcome === "not_correct") return /[^c]/.test(initials);
  if (outcome === "always") return isRight(initials);
  if (outcome === "never") return /^[pwn]+$/.test(initials);
  return initials.includes(outcome[0]);
}

function chosenQuestions() {
  const [found, order, runs] = [questions.filter(matches), form.order?.value, pair() ?? countedRuns()];
  if (!order) return found;
  const keys = new Map(found.map(question => {
    const marks = runs.map(run => markOf(question, run)).filter(Number.isFinite);
    const key = order === "gap" ? Math.min(...marks) - Math.max(...marks) : marks.reduce((a, b) => a + b, 0) / marks.length;
    return [question, marks.length ? rounded(key) : 2];
  }));
  return found.sort((a, b) => keys.get(a) - keys.get(b));
}

// A filter on two runs needs two. Choosing it first chooses them too.
function completePair() {
  const runs = form.model.length - 1;
  if (form.outcome.value.startsWith("only_") && !form.beside.value) {
    form.beside.value = form.model.value === "0" || !form.model.value ? String(Math.min(1, runs - 1)) : "0";
  }
  if (form.beside.value && !form.model.value) {
    form.model.value = form.beside.value === "0" ? String(Math.min(1, runs - 1)) : "0";
  }
}

function showPair() {
  const line = document.getElementById("pair");
  line.hidden = !pair();
  for (const option of form.outcome.querySelectorAll("[data-pair]")) option.text = option.dataset[pair() ? "pair" : "any"];
  if (line.hidden) return;
  const [a, b] = pair();
  const counts = { count: 0, a: 0, b: 0, both: 0, neither: 0, equal: 0 };
  for (const question of questions.filter(inCategory)) {
    const [ours, theirs] = [markOf(question, a), markOf(question, b)];
    if (Number.isNaN(ours + theirs)) continue;
    counts[ours > theirs ? "a" : ours < theirs ? "b" : hasPartialMarks ? "equal" : ours ? "both" : "neither"] += 1;
    counts.count += 1;
  }
  const [first, second] = `${a} ${b}` in leads ? [a, b] : [b, a];
  const isReal = leads[`${first} ${second}`];
  const verdict = isReal === undefined ? "" : say(isReal ? "ahead" : "level", { name: optionText(form.model, first) });
  line.textContent = `${say("pair", counts)} ${verdict}`;
}

function show() {
  const found = chosenQuestions();
  page = Math.max(0, Math.min(page, Math.ceil(found.length / pageSize()) - 1));
  const start = page * pageSize();
  const shown = found.slice(start, start + pageSize());
  const range = { first: start + 1, last: start + shown.length, count: found.length };
  statusLine.textContent = say(found.length ? "showing" : "none", range);
  previous.disabled = page === 0;
  next.disabled = range.last >= found.length;
  waiting.clear();
  list.replaceChildren(...shown.map(card));
  showPair();
  document.querySelector(".language").hash = location.hash;
}

function card(question) {
  const heading = element("h2", "", say("question", question));
  heading.append(...question.categories.map(n => element("span", "badge", optionText(form.category, n))));
  if (question.level) {
    const { unit } = form.category.options[question.categories[0] + 1].dataset;
    heading.append(element("span", "badge", say("amount", { ...question, unit })));
  }
  const article = element("article", question.file ? "question" : "question marks", heading);
  if (!question.file) {
    const runs = pair() ?? (form.model.value ? [Number(form.model.value)] : controls.keys());
    const marks = [...runs].flatMap(run => [...question.outcomes[run]].map((initial, n) => label(run, OUTCOMES[initial], markAt(question, run, n))));
    article.append(element("div", "", ...marks.map(parts => element("span", "", ...parts))));
    return article;
  }
  waiting.set(question.n, article);
  const script = Object.assign(document.createElement("script"), { src: question.file });
  script.onload = () => script.remove();
  script.onerror = () => article.append(element("p", "notice", say("unloaded")));
  document.head.append(script);
  return article;
}

function label(run, outcome, mark) {
  const text = `${SIGNS[outcome]} ${say(outcome)}${outcome === "partial" ? ` ${markText(mark)}` : ""}`;
  const parts = [element("span", `outcome ${outcome}`, text), optionText(form.model, run)];
  return controls[run] ? [...parts, element("span", "badge", say("control"))] : parts;
}

function figure(picture, n, id) {
  const [[width, height], sent] = [picture.size, picture.sent_size];
  const alt = say("picture", { n, id });
  const image = Object.assign(new Image(width, height), { src: picture.address, alt });
  const link = Object.assign(element("a", "", image), { href: picture.address });
  if (!picture.is_preview && sent[0] === width) return element("figure", "", link);
  const caption = say(picture.series ? "strip" : picture.is_preview ? "preview" : "shrunk", { n: picture.series, width: sent[0], height: sent[1] });
  return element("figure", "", link, element("figcaption", "", caption));
}

// Draws the targets and each shown answer over a picture, which is the part `shown` of the whole.
function overlaid(figure, question, [x, y, right, bottom] = [0, 0, 1, 1]) {
  const runs = pair() ?? (form.model.value ? [Number(form.model.value)] : [...controls.keys()]);
  const answers = question.answers.filter(answer => answer.pointed && runs.includes(answer.run));
  const marks = [...question.targets.map(edges => ["target", edges, ""]), ...answers.map(a => ["said", a.pointed, a.run + 1])];
  const link = figure.querySelector("a");
  link.className = "overlaid";
  for (const [kind, [a, b, c, d], number] of marks) {
    const mark = element("span", a === c && b === d ? `${kind} point` : kind, element("b", "", number));
    const [across, down] = [100 / (right - x), 100 / (bottom - y)];
    Object.assign(mark.style, { left: `${(a - x) * across}%`, top: `${(b - y) * down}%`, width: `${(c - a) * across}%`, height: `${(d - b) * down}%` });
    link.append(mark);
  }
  return figure;
}

function closeUp({ address }) {
  const image = Object.assign(new Image(), { src: address, alt: say("close_up") });
  return element("figure", "", Object.assign(element("a", "", image), { href: address }), element("figcaption", "", say("close_up")));
}

function fieldOf([name, mark]) {
  const outcome = mark === 1 ? "correct" : mark ? "partial" : "wrong";
  return element("li", "", element("span", `outcome ${outcome}`, `${SIGNS[outcome]} ${markText(mark)}`), element("bdi", "", name));
}

function answerOf(answer, hasEpochs) {
  const { outcome, reply } = answer;
  const text = reply === null ? say("no_reply") : reply || say("empty");
  const summary = element("summary", "", ...label(answer.run, outcome, answer.mark));
  if (answer.pointed) summary.append(element("span", "badge number", answer.run + 1));
  if (hasEpochs) summary.append(element("span", "badge", say("epoch", { n: answer.epoch })));
  if (answer.cut_off) summary.append(element("span", "badge warning", say("cut_off")));
  // The answer is at the end of a reply.
  const last = [...text.trim().split("\n").pop()];
  summary.append(element("span", "ending", (last.length > 48 ? "…" : "") + last.slice(-48).join("")));
  const details = element("details", "answer", summary);
  if (answer.fields) details.append(element("ul", "fields", ...answer.fields.map(fieldOf)));
  if (answer.shortened) details.append(element("p", "note", say("shortened")));
  details.append(element("p", "reply verbatim", text));
  answer.rotations.forEach((reply, n) => {
    details.append(element("p", "note", say("rotation", { n: n + 1 })), element("p", "reply verbatim", reply || say("empty")));
  });
  if (answer.marking) details.append(element("p", "note verbatim", say("marking") + answer.marking));
  details.open = [form.model.value, form.beside.value].includes(String(answer.run));
  return details;
}

function eyechartQuestion(question) {
  const article = waiting.get(question.n);
  if (!waiting.delete(question.n)) return;
  const pictures = question.pictures.map((picture, n) => figure(picture, n + 1, question.id));
  if (pictures.length && question.targets) {
    overlaid(pictures[0], question).append(element("p", "note", say("overlay")));
    if (question.close_up) pictures.push(overlaid(closeUp(question.close_up), question, question.close_up.shown));
  }
  if (!pictures.length) pictures.push(element("p", "aside note", say(`no_picture_${question.why_no_picture}`)));
  const wording = question.text.replace(/<\|image_(\d+)\|>/g, question.pictures.length > 1 ? "[$1] " : "");
  const asked = element("div", "", element("p", "verbatim", wording.trim() || say("no_text")));
  if (question.target) {
    const target = element("b", "verbatim", question.target);
    asked.append(element("p", "", element("span", "muted", `${say("target")} `), target));
  }
  const repeated = new Set(question.answers.filter(a => a.epoch > 1).map(a => a.run));
  const shown = answers => answers.map(answer => answerOf(answer, repeated.has(answer.run)));
  const sides = pair()?.map(run => element("div", "", ...shown(question.answers.filter(a => a.run === run))));
  if (!sides) asked.append(...shown(question.answers));
  article.append(element("div", "", ...pictures), asked, ...(sides ? [element("div", "sides", ...sides)] : []));
}

function eyechartQuestions(data) {
  questions = data.all.map((question, n) => ({ ...question, n }));
  leads = data.leads;
  follow();
}

// The address holds the filters and the page, so that a view can be linked to.
function follow() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const select of filters) {
    select.value = state.get(select.name) ?? "";
    if (select.selectedIndex < 0) select.selectedIndex = 0;
  }
  completePair();
  const sought = chosenQuestions().findIndex(question => question.id === state.get("question"));
  page = sought < 0 ? (parseInt(state.get("page")) || 1) - 1 : Math.floor(sought / pageSize());
  show();
  if (sought >= 0) list.prepend(list.children[sought % pageSize()]);
}

function go(to) {
  page = to;
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams([...chosen, ["page", page + 1]])}`);
  show();
}

form.addEventListener("change", ({ target }) => {
  if (!target.value && [form.model, form.beside].includes(target)) {
    form.beside.value = "";
    if (form.outcome.value.startsWith("only_")) form.outcome.value = "";
  }
  completePair();
  go(0);
});
addEventListener("hashchange", follow);
// Following the link would replace the filters in the address.
document.querySelector(".skip").addEventListener("click", event => {
  event.preventDefault();
  document.getElementById("content").focus();
});
for (const [button, step] of [[previous, -1], [next, 1]]) {
  button.addEventListener("click", () => {
    go(page + step);
    statusLine.focus();
    form.scrollIntoView();
  });
}
