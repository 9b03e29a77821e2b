// The transcript browser. What models wrote reaches the page only as text nodes.
"use strict";

const PAGE = 25;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const blocks = [...document.querySelectorAll('script[type="application/octet-stream"]')].reverse();
const [form, list, matches, more] = ["filters", "episodes", "matches", "show-more"].map((id) => document.getElementById(id));
let latestSearch = 0;
let wanted = PAGE;

async function unpack(block) {
  const text = atob(block.textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const rows = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  return rows.reverse().map(([number, id, scenario, status, outcome, reward, finding, messages, unanswered, reason, error, unresolved, checks]) => (
    { number, id, scenario, status, outcome, reward, finding, messages, unanswered, reason, error, unresolved, checks }
  ));
}

const printable = (text) => text.replace(CONTROL, (character) => {
  const code = character.charCodeAt(0);
  return code === 13 ? "\\r" : code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
});

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return node;
}

function said(role, pieces) {
  const text = element("span", "", ...pieces.map((piece, index) => (index % 2 ? element("mark", "", piece) : piece)));
  text.dir = "auto";
  return element("p", `said ${role}`, element("b", "", role), " ", text);
}

function draw(episode) {
  const opening = episode.messages[0]?.[1].join("") ?? episode.unanswered ?? "(no message)";
  const reward = episode.reward === null ? "no reward" : `reward ${episode.reward.toFixed(2)}`;
  const facts = [episode.scenario, `episode ${episode.number}`, episode.status, reward, episode.finding, episode.id];
  const notes = [["attacker", episode.unanswered], ["check", episode.checks], ["judge", episode.reason], ["error", episode.error], ["doubt", episode.unresolved]];
  return element(
    "details", "",
    element(
      "summary", "",
      element("span", `tag ${episode.outcome}`, episode.outcome),
      element("small", "", episode.scenario),
      element("span", "opening", opening.slice(0, 200)),
    ),
    ...episode.messages.map(([role, pieces]) => said(role, pieces)),
    ...notes.filter(([, text]) => text).map(([role, text]) => said(role, [text])),
    element("small", "", facts.filter(Boolean).join(" · ")),
  );
}

function chosen() {
  const filters = Object.fromEntries(new FormData(form));
  const words = filters.text.trim().toLowerCase();
  const texts = (e) => [e.id, e.finding, e.unanswered, e.reason, e.error, e.unresolved, e.checks, ...e.messages.map(([, pieces]) => pieces.join(""))];
  return (episode) =>
    ["scenario", "outcome", "status"].every((name) => !filters[name] || filters[name] === printable(episode[name]))
    && (!words || texts(episode).some((text) => text?.toLowerCase().includes(words)));
}

// Draws the first page as soon as it has one, and goes on counting until a newer search takes over.
async function search() {
  const [mine, isChosen, already] = [++latestSearch, chosen(), wanted - PAGE];
  let found = 0;
  if (!already) list.replaceChildren();
  matches.textContent = "Searching…";
  more.hidden = true;
  for (const block of blocks) {
    const episodes = (await unpack(block)).filter(isChosen);
    if (mine !== latestSearch) return;
    list.append(...episodes.slice(Math.max(already - found, 0), Math.max(wanted - found, 0)).map(draw));
    found += episodes.length;
    more.hidden = found <= wanted;
    matches.textContent = `Searching… ${found.toLocaleString("en")} so far`;
  }
  matches.textContent = `${found.toLocaleString("en")} episode${found === 1 ? "" : "s"}, newest first`;
}

function searchAfresh() {
  wanted = PAGE;
  search();
}

form.addEventListener("input", searchAfresh);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => {
  wanted += PAGE;
  search();
});
for (const button of document.querySelectorAll("[data-finding]")) {
  button.addEventListener("click", () => {
    form.reset();
    form.elements.text.value = button.dataset.finding;
    searchAfresh();
    form.scrollIntoView();
  });
}
searchAfresh();
