// Strokes by mouse, pen or finger, in the 512 by 512 units of a drawing.
"use strict";

function eyechartCanvas(canvas, pen, onChange) {
  const SIDE = 512;
  const context = canvas.getContext("2d");
  let strokes = [];
  let cleared = [];
  let pointer = null;

  function paint() {
    context.setTransform(canvas.width / SIDE, 0, 0, canvas.height / SIDE, 0, 0);
    context.clearRect(0, 0, SIDE, SIDE);
    context.lineCap = context.lineJoin = "round";
    for (const { colour, width, points } of strokes) {
      Object.assign(context, { strokeStyle: colour, lineWidth: width });
      context.beginPath();
      context.moveTo(points[0][0] + 0.01, points[0][1]); // So that a tap leaves a dot.
      for (const point of points) context.lineTo(...point);
      context.stroke();
    }
  }

  function extend(event) {
    const box = canvas.getBoundingClientRect();
    const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const [x, y] = shares.map((share) => Math.round(SIDE * Math.min(Math.max(share, 0), 1)));
    const { points } = strokes.at(-1);
    if (!points.length || Math.hypot(x - points.at(-1)[0], y - points.at(-1)[1]) >= 2) points.push([x, y]);
    paint();
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (pointer !== null || event.button !== 0) return; // A second finger, or another button.
    pointer = event.pointerId;
    canvas.setPointerCapture(pointer);
    strokes.push({ ...pen(), points: [] });
    extend(event);
  });
  canvas.addEventListener("pointermove", (event) => event.pointerId === pointer && extend(event));
  for (const kind of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(kind, (event) => {
      if (event.pointerId !== pointer) return;
      pointer = null;
      onChange(strokes);
    });
  }

  function set(others) {
    [strokes, pointer] = [others, null];
    paint();
    onChange(strokes);
  }

  // Undo brings a cleared drawing back.
  function clear() {
    cleared = strokes;
    set([]);
  }

  function undo() {
    const others = strokes.length ? strokes.slice(0, -1) : cleared;
    if (!strokes.length) cleared = [];
    set(others);
  }

  function start(others) {
    cleared = [];
    set(others);
  }

  return { start, clear, undo, get: () => strokes, canUndo: () => strokes.length + cleared.length > 0 };
}
