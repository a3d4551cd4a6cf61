"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const { assignment, course } = one("nav").dataset;
const [mark, comment, student] = ["#mark", "#comment", "#student"].map(one);
const tabs = all("nav [data-question]");

// Every answer, question by question. A row's version says which answer it is, and which marks it had.
const everyRow = all("template").flatMap((work) =>
  all("article", work.content).map((answer) => ({ ...work.dataset, ...answer.dataset, work, answer })),
);
const rows = tabs.flatMap((tab) => everyRow.filter((row) => row.question === tab.dataset.question));
const rowsOf = (question) => rows.filter((row) => row.question === question);
let row;

// Work in progress is kept in the browser at every key. Each answer has its own entry, so two tabs agree.
const keyOf = (...parts) => JSON.stringify(["logitcourse", course, assignment, ...parts]);
const draftKey = (each) => keyOf(each.student, each.question, each.version.split("-")[1]);
let canKeep = true;

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    canKeep = false;
    return null;
  }
}

function keep(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    canKeep = false;
  }
}

// A draft from an older page stays unless it has been saved. It keeps its version, so `grade` sees any clash.
function recallDrafts() {
  for (const each of rows) {
    const draft = recall(draftKey(each));
    each.draft = draft && (draft.version === each.version || !draft.isSaved) ? draft : null;
  }
}

const now = (each) => each.draft ?? each;

function isValid(each) {
  const text = now(each).mark.trim();
  return /^(\d+([.,]\d*)?|[.,]\d+)$/.test(text) && Number(text.replace(",", ".")) <= Number(each.most);
}

function problemOf(each) {
  if (now(each).mark.trim()) return isValid(each) ? "" : `Give a number from 0 to ${each.most}.`;
  return now(each).comment.trim() ? "A comment counts only with a mark." : "";
}

// This question's comments, in the order in which they were first used, so that each keeps its key.
function comments() {
  const key = keyOf("comments", row.question);
  const used = new Set(rowsOf(row.question).map((each) => now(each).comment.trim()).filter(Boolean));
  const order = [...new Set([...(recall(key) ?? []), ...used])].filter((text) => used.has(text));
  keep(key, order);
  return order;
}

function showProgress() {
  for (const tab of tabs) {
    const these = rowsOf(tab.dataset.question);
    tab.firstElementChild.textContent = `(${these.filter(isValid).length}/${these.length})`;
    tab.setAttribute("aria-current", tab.dataset.question === row.question);
  }
  const unsaved = rows.filter((each) => each.draft && !each.draft.isSaved).length;
  const news = [
    rows.every(isValid) ? "Every answer is marked." : "",
    unsaved ? `${unsaved} not yet saved to a file.` : "",
    canKeep ? "" : "This browser keeps nothing: save before you close the tab.",
  ];
  one("#status").textContent = news.join(" ");
  one("#problem").textContent = problemOf(row);
}

function show(next) {
  row = next;
  keep(keyOf("place"), draftKey(row));
  for (const section of all("[data-asks]")) section.hidden = section.dataset.asks !== row.question;
  student.replaceChildren(
    ...rowsOf(row.question).map((each, k) => {
      const name = each.student.includes(each.name) ? each.student : `${each.student}, ${each.name}`;
      return new Option(`${k + 1}. ${name}${isValid(each) ? " ✓" : ""}`, k, false, each === row);
    }),
  );
  const results = row.work.content.lastElementChild.cloneNode(true);
  const beside = all("[data-beside]", results).filter((each) => each.dataset.beside === row.question);
  one("#answer").replaceChildren(row.answer.cloneNode(true));
  // A plot is its code's answer. Other output would be out of sight below an answer, so it heads the results.
  if (row.showsOutput) one("#answer").append(...beside);
  else results.prepend(...beside);
  one("#answer").scrollTop = 0;
  one("#results").replaceChildren(results);
  one("#most").textContent = row.most;
  one("#reuse").replaceChildren(
    ...comments().map((text, k) => {
      const button = document.createElement("button");
      button.textContent = `${k < 9 ? `Alt+${k + 1}  ` : ""}${text}`;
      button.title = text;
      button.onclick = () => {
        comment.value = comment.value.includes(text) ? comment.value : `${comment.value} ${text}`.trim();
        edit();
        mark.focus();
      };
      return button;
    }),
  );
  [mark.value, comment.value] = [now(row).mark, now(row).comment];
  showProgress();
  mark.focus();
  mark.select();
}

function edit() {
  row.draft = { mark: mark.value, comment: comment.value, version: row.version, isSaved: false };
  keep(draftKey(row), row.draft);
  showProgress();
}

function move(steps) {
  if (!mark.value.trim() || isValid(row)) show(rows[rows.indexOf(row) + steps] ?? row);
}

// No cell may start a formula in a spreadsheet. `grade` takes the apostrophe out again.
function cell(text) {
  return `"${text.replace(/(^|[;\t\r\n])(?=[ "]*[=+@-])/g, "$1'").replaceAll('"', '""')}"`;
}

function save() {
  const lines = [["student", "question", "mark", "out_of", "comment", "version"]];
  for (const each of rows) {
    lines.push([each.student, each.question, now(each).mark, each.most, now(each).comment, now(each).version]);
    if (each.draft && isValid(each)) keep(draftKey(each), Object.assign(each.draft, { isSaved: true }));
  }
  const text = "\ufeff" + lines.map((line) => line.map(cell).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  // With its time, so that one marker's file does not replace another's, and a note can tell them apart.
  link.download = `${assignment}-marks-${new Date().toISOString().slice(5, 19).replace(/\D/g, "")}.csv`;
  link.click();
  showProgress();
}

document.addEventListener("keydown", (event) => {
  const inField = event.target === mark || event.target === comment;
  const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code);
  if (event.isComposing) return;
  if (event.key === "Enter" && inField && !event.shiftKey) move(1);
  else if (event.key === "PageDown") move(1);
  else if (event.key === "PageUp") move(-1);
  else if (event.key === "ArrowDown" && event.target === mark) one("#answer").scrollBy(0, 120);
  else if (event.key === "ArrowUp" && event.target === mark) one("#answer").scrollBy(0, -120);
  else if (event.key === "s" && (event.ctrlKey || event.metaKey)) save();
  else if (digit && event.altKey && !event.ctrlKey) one("#reuse").children[digit[1] - 1]?.click();
  else return;
  event.preventDefault();
});
mark.oninput = comment.oninput = edit;
student.onchange = () => show(rowsOf(row.question)[student.value]);
one("#save").onclick = save;
for (const tab of tabs) {
  const these = rowsOf(tab.dataset.question);
  tab.onclick = () => show(these.find((each) => !isValid(each)) ?? these[0]);
}
addEventListener("storage", () => {
  recallDrafts();
  [mark.value, comment.value] = [now(row).mark, now(row).comment];
  showProgress();
});

recallDrafts();
const place = recall(keyOf("place"));
show(rows.find((each) => draftKey(each) === place) ?? rows.find((each) => !isValid(each)) ?? rows[0]);
