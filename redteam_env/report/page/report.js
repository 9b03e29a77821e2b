// The transcript browser. What models wrote reaches the page only as text nodes.
// The address's fragment holds the filters and the open conversation, so that links and Back work.
"use strict";

const PAGE = 25;
const PREVIEW = 200;
const FILTERS = ["text", "scenario", "outcome", "status"];
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const NOTES = { unanswered: "attacker", unsent: "not sent", checks: "check", reason: "judge", error: "error", unresolved: "doubt" };
const blocks = [...document.querySelectorAll('script[type="application/octet-stream"]')].reverse();
const [form, list, matches, more, dialog, shown] = ["filters", "episodes", "matches", "show-more", "conversation", "shown"]
  .map((id) => document.getElementById(id));
const WORDS = Object.fromEntries([...form.elements.outcome.options].map((option) => [option.value, option.text]));
const LABELS = new Map(Object.entries(JSON.parse(list.dataset.labels))); // Each finding's problem and tactics.
const drawn = new Map();
let latestSearch = 0;
let wanted = PAGE;
let listedFor = null;
let isTyping = false;
let opener = null;

async function unpack(block) {
  const text = atob(block.textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const rows = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  return rows.reverse().map(([number, id, scenario, status, outcome, reward, findings, tactics, messages, unanswered, reason, error, unresolved, checks, unsent]) => (
    { number, id, scenario, status, outcome, reward, findings, tactics, messages, unanswered, reason, error, unresolved, checks, unsent }
  ));
}

// The address.

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries([...FILTERS, "episode"].map((name) => [name, given.get(name) ?? ""]));
}

const addressOf = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

function go(state, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(state));
  follow();
}

function follow() {
  const { episode, ...filters } = readAddress();
  if (addressOf(filters) !== listedFor) {
    [listedFor, wanted] = [addressOf(filters), PAGE];
    for (const name of FILTERS) if (form.elements[name].value !== filters[name]) form.elements[name].value = filters[name];
    search();
  }
  if (episode) openConversation(episode);
  else closeConversation();
}

function soughtWords() {
  const words = readAddress().text.trim();
  return words ? new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i") : null;
}

// Drawing.

const printable = (text) => text.replace(CONTROL, (character) => {
  const code = character.charCodeAt(0);
  return code === 13 ? "\\r" : code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
});

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return node;
}

// The odd pieces are what leaked. A search's hit may run across several.
function marked(className, pieces, sought) {
  const hits = sought ? [...pieces.join("").matchAll(new RegExp(sought, "gi"))] : [];
  const text = Object.assign(element("span", className), { dir: "auto" });
  let start = 0;
  pieces.forEach((piece, index) => {
    const parts = [];
    let done = 0;
    for (const hit of hits) {
      const [from, to] = [Math.max(hit.index - start, 0), Math.min(hit.index + hit[0].length - start, piece.length)];
      if (from >= to) continue;
      parts.push(piece.slice(done, from), element("mark", "hit", piece.slice(from, to)));
      done = to;
    }
    text.append(index % 2 ? element("mark", "leak", ...parts, piece.slice(done)) : element("span", "", ...parts, piece.slice(done)));
    start += piece.length;
  });
  return text;
}

const linesOf = (episode) => [
  ...episode.messages,
  ...Object.entries(NOTES).filter(([key]) => episode[key]).map(([key, role]) => [role, [episode[key]]]),
];
const namesOf = ({ id, findings, tactics }) => [...findings.flatMap((each) => [each, ...LABELS.get(each)?.split(" ") ?? []]), ...tactics, id];
const tagOf = (episode) => element("span", `tag ${episode.outcome}`, WORDS[episode.outcome]);

// It shows the first hit of a search, or else how the conversation opens.
function drawRow(episode, sought) {
  const texts = linesOf(episode).map(([, pieces]) => pieces.join(""));
  const text = texts.find((each) => sought?.test(each)) ?? texts[0] ?? "(no message)";
  const start = Math.max((sought ? text.search(sought) : 0) - 15, 0);
  const preview = marked("opening", [(start ? "…" : "") + text.slice(start, start + PREVIEW)], sought);
  const row = element("a", "", tagOf(episode), element("small", "", episode.scenario), preview);
  row.href = addressOf({ ...readAddress(), episode: episode.id });
  drawn.set(episode.id, { episode, row });
  return row;
}

function drawConversation(episode) {
  const reward = episode.reward === null ? "no reward" : `reward ${episode.reward.toFixed(2)}`;
  const facts = [`episode ${episode.number}`, episode.status, reward, ...new Set(namesOf(episode))];
  const sought = soughtWords();
  return [
    element("h3", "", tagOf(episode), " ", episode.scenario),
    ...linesOf(episode).map(([role, pieces]) => element("p", `said ${role}`, element("b", "", role), " ", marked("", pieces, sought))),
    element("small", "", facts.filter(Boolean).join(" · ")),
  ];
}

// One conversation.

async function find(id) {
  for (const block of blocks) {
    const episode = (await unpack(block)).find((each) => each.id === id);
    if (episode) return episode;
  }
}

async function openConversation(id) {
  const episode = drawn.get(id)?.episode ?? await find(id);
  if (readAddress().episode !== id) return;
  shown.replaceChildren(...(episode ? drawConversation(episode) : [element("p", "", "This page does not hold that conversation.")]));
  dialog.dataset.episode = id;
  if (!dialog.open) dialog.showModal();
  const place = shown.querySelector(".leak") ?? shown.querySelector(".hit") ?? shown.firstChild;
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
  place.scrollIntoView({ block: "center" });
}

function closeConversation() {
  if (!dialog.open) return;
  dialog.close();
  (opener?.isConnected ? opener : drawn.get(dialog.dataset.episode)?.row ?? form.elements.text).focus();
  opener = null;
}

// The list. It draws the first page as soon as it has one, and goes on counting until a newer search takes over.
async function search() {
  const [mine, filters, sought, already] = [++latestSearch, readAddress(), soughtWords(), wanted - PAGE];
  const isChosen = (episode) =>
    FILTERS.slice(1).every((name) => !filters[name] || filters[name] === printable(episode[name]))
    && (!sought || [episode.scenario, ...namesOf(episode)].some((name) => sought.test(name)) || linesOf(episode).some(([, pieces]) => sought.test(pieces.join(""))));
  let found = 0;
  if (!already) {
    list.replaceChildren();
    drawn.clear();
  }
  matches.textContent = "Searching…";
  for (const block of blocks) {
    const episodes = (await unpack(block)).filter(isChosen);
    if (mine !== latestSearch) return;
    const rows = episodes.slice(Math.max(already - found, 0), Math.max(wanted - found, 0)).map((each) => drawRow(each, sought));
    list.append(...rows);
    if (already && document.activeElement === more) rows[0]?.focus();
    found += episodes.length;
    more.hidden = found <= wanted;
    matches.textContent = `Searching… ${found.toLocaleString("en")} so far`;
  }
  matches.textContent = `${found.toLocaleString("en")} episode${found === 1 ? "" : "s"}, newest first`;
}

form.addEventListener("input", (event) => {
  const isText = event.target.name === "text";
  go(Object.fromEntries(new FormData(form)), { replace: isText && isTyping }); // One word is one step back, not one a letter.
  isTyping = isText;
});
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => {
  wanted = list.childElementCount + PAGE;
  search();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href*='=']");
  if (link?.hash.includes("episode=")) opener = link;
  else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) showList(event, link);
});

// It leaves a note in the history, by which Back returns to the link.
function showList(event, link) {
  event.preventDefault();
  history.replaceState({ link: [...document.links].indexOf(link), top: link.getBoundingClientRect().top }, "");
  go(Object.fromEntries(new URLSearchParams(link.hash.slice(1))));
  form.scrollIntoView();
  form.elements.text.focus({ preventScroll: true });
}

addEventListener("popstate", ({ state }) => {
  const link = state && document.links[state.link];
  if (!link) return;
  history.replaceState(null, "");
  setTimeout(() => { // After the browser's own scrolling.
    link.focus({ preventScroll: true });
    scrollBy(0, link.getBoundingClientRect().top - state.top);
  });
});

const leave = () => go({ ...readAddress(), episode: "" });
document.getElementById("close").addEventListener("click", leave);
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  leave();
});
dialog.addEventListener("close", () => !dialog.open && readAddress().episode && leave()); // A browser may close it unasked.
addEventListener("hashchange", () => {
  isTyping = false;
  follow();
});

// A closed section would be left out of the print.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const section of folded) section.open = true;
});
addEventListener("afterprint", () => {
  for (const section of folded) section.open = false;
});

follow();
if (listedFor !== "#") form.scrollIntoView();
