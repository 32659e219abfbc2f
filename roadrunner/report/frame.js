// The copy of a page, in a sandboxed frame. It is built from the embedded nodes, never parsed from markup.

// Far enough apart to tell neighbouring columns by.
const HUES = [45, 205, 140, 330, 265, 20, 175, 85, 300, 230];
const hueOf = (at) => HUES[at % HUES.length];

class Frame {
  // `on` has `point(target)` and `press(target)`; a target is {offer, row}.
  constructor(iframe, on) {
    this.document = iframe.contentDocument;
    const body = this.document.body;
    this.document.head.append(Object.assign(this.document.createElement("style"), { textContent: data.pageStyle }));
    body.tabIndex = 0;
    body.addEventListener("mouseover", (event) => on.point(this.targetAt(event.target)));
    body.addEventListener("mouseleave", () => on.point(null));
    body.addEventListener("click", (event) => {
      const target = this.targetAt(event.target);
      this.cursor = this.stops.indexOf(event.target);
      if (target) on.press(target);
    });
    body.addEventListener("keydown", (event) => this.key(event, on));
  }

  show(page) {
    Object.assign(this, { page, pieces: [], elements: [], holders: new Map(), lit: [], cursor: -1 });
    const top = this.document.createDocumentFragment();
    page.nodes.forEach(([parent, content, attributes], at) => {
      const outer = this.elements[parent] ?? top;
      if (attributes) {
        outer.append((this.elements[at] = this.document.createElement(content)));
        for (const [name, value] of Object.entries(attributes)) this.elements[at].setAttribute(name, value);
      } else if (content === " ") outer.append(" ");
      else for (const text of content) this.addPiece(outer, text);
    });
    this.document.body.replaceChildren(top);
    for (const offer of data.offers) {
      for (const row of page.rows.get(offer.table)) {
        const nodes = this.nodesOf(valuesAt(offer, row));
        for (const node of nodes) {
          if (!this.holders.has(node)) this.holders.set(node, []);
          this.holders.get(node).push({ offer, row, size: nodes.length });
        }
      }
    }
    this.stops = [...this.document.querySelectorAll("r-t, .picture")].filter((node) => this.holders.has(node));
  }

  addPiece(parent, text) {
    const piece = Object.assign(this.document.createElement("r-t"), { textContent: text.trim() });
    parent.append(text.match(/^\s*/)[0], piece, text.slice(text.trimEnd().length));
    this.pieces.push(piece);
  }

  nodesOf(values) {
    return values.flatMap((value) => [
      ...(value.pieces ?? []).flatMap(([start, stop]) => this.pieces.slice(start, stop)),
      ...(value.elements ?? []).map((at) => this.elements[at]),
    ]);
  }

  // Of the values that a node is part of: a chosen one, else a column in view, else the wrapper's, else the smallest.
  targetAt(node) {
    const rank = ({ offer, size }) => [
      !columnOf(offer),
      !this.view.columns.some((column) => column.offer === offer),
      Boolean(offer.isList),
      !offer.shown,
      Boolean(offer.isNew),
      size,
    ];
    const compare = (a, b) =>
      rank(a)
        .map((each, at) => each - rank(b)[at])
        .find(Boolean) ?? 0;
    // A list that holds the rows in view is the table itself, not a value in it.
    const isValue = ({ offer }) => !(offer.isList && lineage(this.view.table).includes(offer.name));
    return (this.holders.get(node) ?? []).filter(isValue).sort(compare)[0] ?? null;
  }

  paint(view, chosen) {
    this.view = view;
    for (const node of this.document.querySelectorAll(".value, .chosen, .marked")) {
      node.classList.remove("value", "chosen", "marked");
    }
    // The first columns come last, so that they colour what several share.
    for (const cells of rowsOf(this.page, view)) {
      for (const [at, { values }] of [...cells.entries()].reverse()) {
        for (const node of this.nodesOf(values)) {
          node.classList.add("value");
          node.style.setProperty("--hue", hueOf(at));
        }
      }
    }
    const add = (values, name) => this.nodesOf(values).forEach((node) => node.classList.add(name));
    for (const cell of chosen ? rowsOf(this.page, chosen).flat() : []) add(cell.values, "chosen");
    for (const { offer, marks } of this.page === choice.page ? choice.columns : []) {
      for (const row of marks) add(valuesAt(offer, row), "marked");
    }
  }

  light(values) {
    for (const node of this.lit) node.classList.remove("lit");
    this.lit = this.nodesOf(values);
    for (const node of this.lit) node.classList.add("lit");
  }

  // Scrolls to a node unless it is already in that share of the frame's height.
  reveal(node = this.lit[0], share = 1) {
    const window = this.document.defaultView;
    const box = node?.getBoundingClientRect();
    if (!box) return;
    const { innerWidth: width, innerHeight: height } = window;
    const [across, down] = [box.left < 0 || box.left > width, box.top < 0 || box.bottom > share * height];
    window.scrollBy(across ? box.left - width / 4 : 0, down ? box.top - height / 4 : 0);
  }

  // Left and right visit every string, up and down only the highlighted ones.
  key(event, on) {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const here = this.targetAt(this.stops[this.cursor]);
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (step) {
      const isStop = (node) => {
        const target = this.targetAt(node);
        if (!target || (target.offer === here?.offer && target.row === here.row)) return false;
        return ["ArrowLeft", "ArrowRight"].includes(event.key) || node.matches(".value, .chosen");
      };
      let at = this.cursor + step;
      while (this.stops[at] && !isStop(this.stops[at])) at += step;
      if (this.stops[at]) this.cursor = at;
      on.point(this.targetAt(this.stops[this.cursor]));
      this.reveal(this.stops[this.cursor]);
    } else if (here && ["Enter", " "].includes(event.key)) on.press(here);
    else return;
    event.preventDefault();
  }
}
