"use strict";
// Searching and sorting cover the whole class, but only a screenful is drawn until more is asked for.
const AT_FIRST = 200;
const byId = (id) => document.getElementById(id);
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const headers = [...document.querySelectorAll("#students th")];
const students = JSON.parse(byId("rows").textContent).map((row) => ({
  ...row,
  cells: [row.student, row.name, row.status, ...row.scores, row.notes],
  words: fold([row.student, row.name, row.also, row.status, row.notes].join(" ")),
}));
let limit = AT_FIRST;

function link(folder, student, text) {
  const href = `${folder}/${encodeURIComponent(student)}.html`;
  return Object.assign(document.createElement("a"), { href, textContent: text });
}

function draw(row) {
  const line = document.createElement("tr");
  row.cells.forEach((text, column) => {
    const { className, hidden } = headers[column];
    Object.assign(line.insertCell(), { textContent: text, className, hidden });
  });
  if (!["graded", "excused"].includes(row.status)) line.cells[2].className = "bad";
  const links = [link("feedback", row.student, "page"), link("staff", row.student, "staff view")];
  line.insertCell().append(...links);
  return line;
}

function show() {
  const wanted = fold(byId("search").value).split(/\s+/);
  const everyone = !byId("flagged").checked;
  const found = students.filter(
    (row) => (everyone || row.flagged) && wanted.every((word) => row.words.includes(word)),
  );
  document.querySelector("#students tbody").replaceChildren(...found.slice(0, limit).map(draw));
  byId("found").textContent = `${found.length} of ${students.length}`;
  byId("more").hidden = found.length <= limit;
  byId("more").textContent = `Show all ${found.length}`;
}

function sortBy(header, column) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = header.className === "number" ? (a, b) => a - b : collator.compare;
  students.sort((first, second) => {
    const [a, b] = [first.cells[column], second.cells[column]];
    return (a === "") - (b === "") || sign * compare(a, b); // a blank is no zero: it comes last
  });
  show();
}

function showAll() {
  limit = Infinity;
  show();
}

headers.forEach((header, column) => {
  header.querySelector("button")?.addEventListener("click", () => sortBy(header, column));
});
for (const id of ["search", "flagged"]) {
  byId(id).addEventListener("input", () => {
    limit = AT_FIRST;
    show();
  });
}
byId("more").addEventListener("click", showAll);
addEventListener("beforeprint", showAll);
sortBy(headers[0], 0);
