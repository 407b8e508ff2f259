// Runs at the end of the page of the case "names", as its user would, and adds the verdict.
function useThePage() {
  const check = (holds, what) => {
    if (!holds) throw new Error(what);
  };
  const file = '</script' + '><img src=x>"\\\\x1b[31m\\xffé.c:3';
  const cells = [...document.querySelectorAll("td")];
  check(cells.some((cell) => cell.textContent === file), "the file's name is in a table");
  check(cells.some((cell) => cell.textContent.includes("--<b>%s")), "so is the variable's");
  check(!document.querySelector("img, b"), "no name has become markup");

  const send = (Type, name, x, y, more) => {
    const corner = canvas.getBoundingClientRect();
    canvas.dispatchEvent(new Type(name, {clientX: corner.left + x, clientY: corner.top + y, ...more}));
  };
  const range = () => byId("range").textContent;
  const everything = range();
  const kernel = ordered[0].rows[0].findLast((slice) => slice.label.category === "kernel");
  const y = yOf(kernel.track, 0) + 2;

  send(WheelEvent, "wheel", 400, y, {deltaY: -300});
  check(view.length < whole / 2, "the wheel zooms");
  const begin = view.begin;
  send(PointerEvent, "pointerdown", 400, y);
  send(PointerEvent, "pointermove", 300, y);
  send(PointerEvent, "pointerup", 300, y);
  check(view.begin > begin, "dragging moves");
  byId("zoom-all").click();
  check(range() === everything, "the button shows all again");

  showAround(0, 1);
  const isInView = () => view.begin <= kernel.begin && kernel.end <= view.begin + view.length;
  check(!isInView(), "the kernel is out of view");
  cells.find((cell) => cell.textContent === "names").click();
  check(isInView() && isChosen(kernel), "a row finds its events");
  // However long the kernel has taken, this leaves room to move left of it.
  const end = Math.min(kernel.end, 1.5 * kernel.begin);
  showAround(kernel.begin, end);
  const x = Math.round(xOf((kernel.begin + end) / 2));
  const pixel = [...pen.getImageData(x, y - 1, 1, 1).data];
  check(pixel.join() === "111,194,139,255", `the kernel is green, not ${pixel}`);
  send(PointerEvent, "pointermove", x, y);
  check(byId("tip").textContent.includes(file), "pointing gives the kernel's place");
  check(byId("tip").textContent.includes("after main thread submitted it"), "and its origin");
  const key = (name) => canvas.dispatchEvent(new KeyboardEvent("keydown", {key: name, bubbles: true}));
  const tip = byId("tip");
  for (let i = 0; i < 8; i++) key("ArrowLeft");
  check(view.hovered !== kernel, "the tooltip follows a move by keyboard");
  key("Escape");
  check(view.chosen === null && !document.querySelector(".chosen"), "Esc ends the dimming");
  canvas.dispatchEvent(new PointerEvent("pointerleave"));
  key("N");
  const first = view.hovered;
  key("n");
  check(!tip.hidden && view.hovered !== first, "keys pin one slice after another");
  check(getComputedStyle(tip).pointerEvents !== "none", "a pinned tooltip can be selected");
  const box = tip.getBoundingClientRect();
  check(box.left >= 0 && box.right <= innerWidth && box.bottom <= innerHeight, "it is in the window");

  cells.find((cell) => cell.textContent === "to device").click();
  const chosen = tracks.flatMap((track) => track.rows.flat()).filter(isChosen);
  check(chosen.length > 0 && chosen.every((slice) => slice.label.direction === "to device"),
        "a transfer's row has one direction");
  byId("zoom-all").click();
  check(view.chosen === null, "showing all ends the dimming");
  check(getComputedStyle(document.querySelector(".folder")).display === "none", "no folders here");
  if (sheet.model) {
    const code = [...document.querySelectorAll(".listing .faint")];
    check(code.length > 0 && document.querySelector("svg .roof"), "source and roofline are there");
  }
  return "passed";
}

const verdict = document.body.appendChild(document.createElement("output"));
try {
  verdict.textContent = useThePage();
} catch (error) {
  verdict.textContent = error.message;
}
