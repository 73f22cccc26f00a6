const byId = (id) => document.getElementById(id);
const { colours, frames } = JSON.parse(byId("replay").textContent);
const slider = byId("round");

function add(parent, name, attributes) {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

const people = colours.map((stroke) => add(byId("people"), "circle", { class: "person", r: 5, stroke, "stroke-width": 2 }));
const seats = Array.from({ length: Math.max(...frames.map((frame) => frame.seats.length)) }, (_, seat) => {
  const mark = add(byId("seats"), "g", { class: "seat" });
  add(mark, "path", { d: "M0 0V-32", stroke: "#1c2128", "stroke-width": 3 });
  add(mark, "rect", { x: -16, y: -62, width: 32, height: 32, rx: 4, fill: "#1c2128", stroke: "#fff", "stroke-width": 2 });
  add(mark, "text", { y: -46 }).textContent = seat + 1;
  return mark;
});

function show() {
  const frame = frames[slider.value - 1];
  people.forEach((person, i) => {
    person.style.transform = `translate(${frame.people[i][0]}px, ${frame.people[i][1]}px)`;
    person.setAttribute("fill", frame.covered[i] ? colours[i] : "#fff");
    person.setAttribute("opacity", frame.present[i] ? 0.9 : 0.3);
  });
  seats.forEach((mark, seat) => {
    mark.style.display = seat < frame.seats.length ? "" : "none";
    if (seat >= frame.seats.length) return;
    // Pins that share a place lean apart, so that none hides another.
    const [x, y] = frame.places[seat];
    const near = frame.places.slice(0, seat).filter(([a, b]) => Math.hypot(a - x, b - y) < 32).length;
    mark.style.transform = `translate(${x}px, ${y}px) rotate(${(near % 2 ? 50 : -50) * Math.ceil(near / 2)}deg)`;
  });
  byId("standing").textContent = `Round ${frame.round}: ` + (frame.seats.length
    ? `${Math.floor(100 * frame.coverage)}% are truly covered, and JR ${frame.jr ? "holds" : "fails"}.`
    : "too few votes for a slate.");
  byId("slate").replaceChildren(...frame.seats.map((text) => {
    const item = document.createElement("li");
    item.appendChild(document.createElement("bdi")).textContent = text;
    return item;
  }));
}

let timer = null;
function stop() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

byId("play").addEventListener("click", () => {
  if (timer) return stop();
  if (Number(slider.value) === frames.length) slider.value = 1;
  show();
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    slider.stepUp();
    show();
    if (Number(slider.value) === frames.length) stop();
  }, 800);
});
slider.addEventListener("input", () => { stop(); show(); });
show();
