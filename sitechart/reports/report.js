document.getElementById("search").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const table of document.querySelectorAll("details")) {
    const rows = [...table.querySelectorAll("tbody tr")];
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    table.hidden = rows.every((row) => row.hidden);
    if (words.length) table.open = true;
  }
});
