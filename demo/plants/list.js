const list = document.getElementById("plants");
const more = document.getElementById("more");
let shown = 0;

more.onclick = async () => {
  const names = await (await fetch("more.json")).json();
  for (const name of names.slice(shown, (shown += 2))) {
    list.insertAdjacentHTML("beforeend", `<li><a href="${name}.html">${name}</a></li>`);
  }
  more.hidden = shown >= names.length;
};
