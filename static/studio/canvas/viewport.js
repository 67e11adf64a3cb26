// Panning and zooming.

const MARGIN = 40;
const READABLE = 0.6;

export function viewport(frame, sheet) {
  let [x, y, scale] = [0, 0, 1];
  let dragged = false;
  const apply = () => (sheet.style.transform = `translate(${x}px, ${y}px) scale(${scale})`);

  function zoom(factor, centreX = frame.clientWidth / 2, centreY = frame.clientHeight / 2) {
    const next = Math.min(1.6, Math.max(0.03, scale * factor));
    [x, y, scale] = [centreX - ((centreX - x) * next) / scale, centreY - ((centreY - y) * next) / scale, next];
    apply();
  }

  /** Show all the boxes. If that would be too small to read and `first` is given, show the top from that one. */
  function fit(boxes, first) {
    if (!boxes.length) return;
    const [left, top] = [Math.min(...boxes.map((box) => box.x - box.width / 2)), Math.min(...boxes.map((box) => box.y - box.height / 2))];
    const [right, bottom] = [Math.max(...boxes.map((box) => box.x + box.width / 2)), Math.max(...boxes.map((box) => box.y + box.height / 2))];
    const whole = Math.min(1, (frame.clientWidth - MARGIN) / (right - left), (frame.clientHeight - 2 * MARGIN) / (bottom - top));
    const partly = first && whole < READABLE;
    scale = partly ? READABLE + 0.15 : whole;
    const fitsAcross = (right - left) * scale < frame.clientWidth;
    x = frame.clientWidth / 2 - (partly && !fitsAcross ? first.x : (left + right) / 2) * scale;
    y = Math.max(MARGIN, (frame.clientHeight - (bottom - top) * scale) / 3) - top * scale;
    apply();
  }

  /** Bring a box to the middle, unless it is in view. */
  function reveal(box) {
    const shift = (centre, size, room) => (Math.abs(centre - room / 2) + size / 2 > room / 2 - MARGIN / 4 ? room / 2 - centre : 0);
    x += shift(x + box.x * scale, box.width * scale, frame.clientWidth);
    y += shift(y + box.y * scale, box.height * scale, frame.clientHeight);
    apply();
  }

  function local(event) {
    const { left, top } = frame.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) return zoom(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), local(event).x, local(event).y);
    [x, y] = [x - event.deltaX, y - event.deltaY];
    apply();
  }, { passive: false });

  frame.addEventListener("pointerdown", (down) => {
    dragged = false;
    if (down.button || down.target.closest("button")) return;
    const [fromX, fromY] = [x - down.clientX, y - down.clientY];
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (move) => {
      dragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 4;
      [x, y] = [fromX + move.clientX, fromY + move.clientY];
      apply();
    };
    frame.onlostpointercapture = () => (frame.onpointermove = null);
  });

  // The browser scrolls to whatever takes the focus; here that becomes a pan.
  frame.addEventListener("scroll", () => {
    [x, y] = [x - frame.scrollLeft, y - frame.scrollTop];
    frame.scrollTo(0, 0);
    apply();
  });

  const point = (event) => ({ x: (local(event).x - x) / scale, y: (local(event).y - y) / scale });
  return { zoom, fit, reveal, point, wasDragged: () => dragged };
}
