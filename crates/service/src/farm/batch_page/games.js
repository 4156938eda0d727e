// Filters and sorts the table of games.

{
  const [words, verdict, shown] = ["words", "verdict", "shown"].map(id => document.getElementById(id));
  const body = document.querySelector(".games tbody"), rows = [...body.rows];
  const texts = rows.map(({cells}) => `${cells[0].textContent} ${cells[1].textContent}`.toLowerCase());
  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    rows.forEach((row, n) => {
      row.hidden = !wanted.every(word => texts[n].includes(word)) || ![row.dataset.verdict, ""].includes(verdict.value);
    });
    shown.value = `${rows.filter(row => !row.hidden).length} of ${rows.length}`;
  };
  words.oninput = verdict.onchange = filter;
  filter();

  // A link must not lead to a row that is hidden.
  addEventListener("click", ({target}) => {
    const link = target.closest('a[href^="#game"]');
    if (!link) return;
    [words.value, verdict.value] = ["", link.dataset.show ?? ""];
    filter();
  });

  const {compare} = new Intl.Collator(undefined, {numeric: true});
  for (const button of document.querySelectorAll(".games thead button")) {
    const heading = button.parentElement;
    button.onclick = () => {
      // Of figures, the largest matter most.
      const rises = heading.ariaSort ? heading.ariaSort === "descending" : heading.matches(".words");
      for (const other of heading.parentElement.cells) other.ariaSort = null;
      heading.ariaSort = rises ? "ascending" : "descending";
      const keyed = rows.map(row => {
        const cell = row.cells[heading.cellIndex];
        return [cell.dataset.order ?? cell.textContent, row];
      });
      keyed.sort(([a], [b]) => rises ? compare(a, b) : compare(b, a));
      body.replaceChildren();
      for (const [, row] of keyed) body.append(row);
    };
  }
}
