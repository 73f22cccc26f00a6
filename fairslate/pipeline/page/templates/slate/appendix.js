const appendix = document.getElementById("appendix");
const body = appendix.querySelector("tbody");
const rows = [...body.rows];
const finder = document.getElementById("finder");
const [search, topic, tally] = ["input", "select", "[role=status]"].map((kind) => finder.querySelector(kind));
finder.hidden = false;

// A word matches with any apostrophe, or with none.
const APOSTROPHE = "['’‘ʼ`´]";
const patternOf = (word) =>
  [...word].map((letter) => letter.replace(/[.*+?^${}()|[\]\\]/, "\\$&")).join(`${APOSTROPHE}?`);

function markMatches(element, pattern) {
  const pieces = pattern ? element.textContent.split(pattern) : [element.textContent];
  const marked = (text) => Object.assign(document.createElement("mark"), { textContent: text });
  element.replaceChildren(...pieces.map((text, place) => (place % 2 ? marked(text) : text)));
}

function filterRows() {
  const typed = search.value.replace(new RegExp(APOSTROPHE, "g"), "");
  const words = typed.split(/\s+/).filter(Boolean).map(patternOf);
  const each = words.map((word) => new RegExp(word, "iu"));
  const any = words.length ? new RegExp(`(${words.join("|")})`, "iu") : null;
  for (const row of rows) {
    const statement = row.cells[0].querySelector(":scope > bdi");
    const inTopic = !topic?.value || row.dataset.topic === topic.value;
    row.hidden = !(inTopic && each.every((word) => word.test(statement?.textContent ?? "")));
    if (statement && !row.hidden) markMatches(statement, any);
  }
  const count = rows.filter((row) => !row.hidden).length;
  tally.textContent = tally.dataset.words.replace("{count}", count).replace("{total}", rows.length);
}
finder.addEventListener("input", filterRows);

for (const link of document.querySelectorAll(".topic a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    [search.value, topic.value] = ["", link.hash.replace("#topic-", "")];
    filterRows();
    location.hash = "appendix";
    appendix.scrollIntoView();
  });
}

const headers = [...appendix.querySelectorAll("th")];
headers.forEach((header, column) => {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  button.addEventListener("click", () => {
    const now = header.getAttribute("aria-sort");
    const down = now ? now === "ascending" : column > 0;
    headers.forEach((each) => each.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", down ? "descending" : "ascending");
    const order = (a, b) =>
      column ? a.dataset.sort - b.dataset.sort : a.textContent.localeCompare(b.textContent);
    body.append(...[...rows].sort((a, b) => (down ? -1 : 1) * order(a.cells[column], b.cells[column])));
  });
});
