// The copy of a page, in a sandboxed frame. It is built from the embedded nodes, never parsed from markup.

// Far enough apart to tell neighbouring columns by.
const HUES = [45, 205, 140, 330, 265, 20, 175, 85, 300, 230];
const hueOf = (at) => HUES[at % HUES.length];
// What can be pointed at: pieces of text, and pictures.
const STOPS = "r-t, .picture";

const hasPlace = (value) => Boolean(value.pieces?.length || value.elements?.length);

// Only a pointer that moves counts. One that rests while keys scroll the page under it must not take the mark.
function followPointer(holder, action) {
  let last = null;
  holder.addEventListener("mousemove", (event) => {
    if (event.target !== last) action(event);
    last = event.target;
  });
  for (const type of ["mouseleave", "keydown"]) holder.addEventListener(type, () => (last = null));
}

class Frame {
  // `on` has `point(targets)`, `press(targets)` and `pressMarked()`. A target is {offer, record}, the likeliest first.
  constructor(iframe, on) {
    this.document = iframe.contentDocument;
    const body = this.document.body;
    this.document.head.append(Object.assign(this.document.createElement("style"), { textContent: data.pageStyle }));
    body.tabIndex = 0;
    followPointer(body, ({ target }) => {
      if (target.matches(STOPS)) this.cursor = this.stops.indexOf(target);
      on.point(this.targetsAt(target));
    });
    body.addEventListener("focus", () => body.matches(":hover") || on.point(this.targetsAt(this.stops[this.cursor])));
    body.addEventListener("mouseleave", () => on.point([]));
    body.addEventListener("click", (event) => {
      if (event.target.matches(STOPS)) this.cursor = this.stops.indexOf(event.target);
      on.press(this.targetsAt(event.target));
    });
    body.addEventListener("keydown", (event) => this.key(event, on));
  }

  show(page) {
    Object.assign(this, { page, pieces: [], elements: [], badges: new Map(), holders: new Map(), lit: [], cursor: -1 });
    const top = this.document.createDocumentFragment();
    page.nodes.forEach(([parent, content, attributes], at) => {
      const outer = this.elements[parent] ?? top;
      if (attributes) {
        outer.append((this.elements[at] = this.document.createElement(content)));
        for (const [name, value] of Object.entries(attributes)) this.elements[at].setAttribute(name, value);
      } else if (content === " ") outer.append(" ");
      else for (const text of content) this.addPiece(outer, text);
    });
    const targets = data.offers.flatMap((offer) =>
      page.recordsOf.get(offer.table).map((record) => ({ offer, record })),
    );
    for (const { offer, record } of targets) {
      if (offer.attribute && offer.shown) valuesAt(offer, record).forEach((value) => this.addBadges(value));
    }
    for (const target of targets) {
      const nodes = this.nodesOf(valuesAt(target.offer, target.record));
      for (const node of nodes) {
        if (!this.holders.has(node)) this.holders.set(node, []);
        this.holders.get(node).push({ ...target, size: nodes.length });
      }
    }
    this.document.body.replaceChildren(top);
    this.stops = [...this.document.querySelectorAll(STOPS)];
  }

  addPiece(parent, text) {
    const piece = Object.assign(this.document.createElement("r-t"), { textContent: text.trim() });
    parent.append(text.match(/^\s*/)[0], piece, text.slice(text.trimEnd().length));
    this.pieces.push(piece);
  }

  // An attribute of an element that shows nothing is written out, so that there is something to point at.
  addBadges(value) {
    const isBlank = (element) => !element.matches(STOPS) && !element.querySelector("r-t:not(.attribute), .picture");
    const nodes = (value.elements ?? []).map((at) => {
      if (!isBlank(this.elements[at])) return this.elements[at];
      const badge = this.elements[at].appendChild(this.document.createElement("r-t"));
      return Object.assign(badge, { className: "attribute", textContent: value.text });
    });
    this.badges.set(value, nodes);
  }

  nodesOf(values) {
    return values.flatMap((value) => [
      ...(value.pieces ?? []).flatMap(([start, stop]) => this.pieces.slice(start, stop)),
      ...(this.badges.get(value) ?? (value.elements ?? []).map((at) => this.elements[at])),
      ...this.nodesOf(value.copies),
    ]);
  }

  // The values that a node is part of, and the attributes of the elements around it.
  targetsAt(node) {
    if (!node?.matches(STOPS)) return [];
    const isShown = (offer) => this.choice.columnOf(offer) || this.choice.saved.columns.some((c) => c.offer === offer);
    const found = [];
    for (let at = node, isAround = false; at; at = at.parentElement) {
      const own = this.holders.get(at) ?? [];
      // The link around a whole card is not what a click on one of its lines means.
      isAround ||= own.length > 0 && at.querySelectorAll(STOPS).length > 1;
      for (const { offer, record, size } of own) {
        // A list that holds the rows in view is the table itself, not a value in it.
        if (offer.isList && lineage(this.choice.saved.table).includes(offer.name)) continue;
        if (isAround && !offer.isUrl && !isShown(offer)) continue;
        // A click on words means the words, even if only the link around them is a column.
        const isOther = at !== node && node.textContent !== "" && textAt(offer, record) !== node.textContent;
        const isPictureItself = at === node && offer.isUrl;
        const indirect = isPictureItself ? 0 : Boolean(offer.attribute) + offer.isUrl;
        const kind = [!this.choice.columnOf(offer), Boolean(offer.isList), !offer.shown, Boolean(offer.isNew)];
        found.push({ offer, record, isAround, rank: [isAround, isOther, !isShown(offer), indirect, ...kind, size] });
      }
    }
    found.sort((a, b) => a.rank.map((each, at) => each - b.rank[at]).find(Boolean) ?? 0);
    // Several offers of one text are one value to the user, unless they are columns of their own.
    const texts = found.map(({ offer, record }) => textAt(offer, record));
    return found.filter(({ offer }, at) =>
      isShown(offer) ? found.findIndex((each) => each.offer === offer) === at : texts.indexOf(texts[at]) === at,
    );
  }

  paint(choice) {
    this.choice = choice;
    for (const node of this.document.querySelectorAll(".value, .chosen, .marked")) {
      node.classList.remove("value", "chosen", "marked");
    }
    const add = (values, name) => this.nodesOf(values).forEach((node) => node.classList.add(name));
    const hues = new Map(choice.saved.columns.map(({ offer }, at) => [offer, hueOf(at)]));
    const cellsOf = (view) => rowsOf(this.page, view).flatMap((row) => row.cells);
    for (const { offer, values } of cellsOf(choice.saved)) {
      for (const node of this.nodesOf(values)) {
        // Text that several columns share has the colour of the one that a click chooses, and a link that of its URL.
        const isFirst = () => (node.matches(STOPS) ? this.targetsAt(node)[0]?.offer === offer : offer.isUrl);
        if (!node.matches(".value") || isFirst()) node.style.setProperty("--hue", hues.get(offer));
        node.classList.add("value");
      }
    }
    for (const cell of choice.columns.length ? cellsOf(choice.view) : []) add(cell.values, "chosen");
    for (const { offer, marks } of choice.columns) {
      for (const record of marks) if (record.page === this.page) add(valuesAt(offer, record), "marked");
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
    const here = this.targetsAt(this.stops[this.cursor]);
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (step) {
      const isStop = (node) => {
        const [target] = this.targetsAt(node);
        if (!target || (target.offer === here[0]?.offer && target.record === here[0].record)) return false;
        return ["ArrowLeft", "ArrowRight"].includes(event.key) || node.closest(".value, .chosen");
      };
      let at = this.cursor + step;
      while (this.stops[at] && !isStop(this.stops[at])) at += step;
      if (this.stops[at]) this.cursor = at;
      on.point(this.targetsAt(this.stops[this.cursor]));
      this.reveal(this.stops[this.cursor]);
    } else if (["Enter", " "].includes(event.key)) {
      if (!on.pressMarked()) on.point(here);
    } else return;
    event.preventDefault();
  }
}
