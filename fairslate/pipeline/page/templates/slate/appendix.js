const appendix = document.getElementById("appendix");
const body = appendix.querySelector("tbody");
const rows = [...body.rows];
const finder = document.getElementById("finder");
finder.hidden = false;

finder.querySelector("input").addEventListener("input", (event) => {
  const wanted = event.target.value.toLocaleLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = row.textContent.toLocaleLowerCase();
    row.hidden = !wanted.every((word) => text.includes(word));
  }
  finder.querySelector("[role=status]").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
});

const headers = [...appendix.querySelectorAll("th")];
headers.forEach((header, column) => {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  button.addEventListener("click", () => {
    const numeric = header.matches(".number") || "sort" in rows[0].cells[column].dataset;
    const now = header.getAttribute("aria-sort");
    const down = now ? now === "ascending" : numeric;
    headers.forEach((each) => each.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", down ? "descending" : "ascending");
    const text = (row) => row.cells[column].dataset.sort ?? row.cells[column].textContent;
    const number = (row) => parseFloat(text(row).replace(/[,<>]/g, "")) || 0;
    const order = (a, b) => (numeric ? number(a) - number(b) : text(a).localeCompare(text(b), undefined, { numeric: true }));
    body.append(...[...rows].sort((a, b) => (down ? order(b, a) : order(a, b))));
  });
});
