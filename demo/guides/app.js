const guides = await (await fetch("guides.json")).json();
const topic = new URLSearchParams(location.search).get("topic");
const links = Object.keys(guides).map((name) => `<li><a href="?topic=${name}">${name}</a></li>`);

if (guides[topic]) document.title = `A guide to ${topic} | Demo Nursery`;
document.getElementById("app").innerHTML = guides[topic]
  ? `<h1>A guide to ${topic}</h1><p>${guides[topic]}</p>`
  : `<h1>Guides</h1><ul>${links.join("")}</ul>`;
