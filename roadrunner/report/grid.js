// A view's rows from all embedded pages, as a table that arrow keys move through.

// A browser lays out this many cells at once without a pause. Beyond, pages are drawn as they are turned to.
const MOST_CELLS = 12000;

const NO_MATCH = "No column has that in its name or values. Hidden fields are under Fields.";

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const gridCell = (tag, text, more) => make(tag, { tabIndex: -1, title: text, ...more }, make("div", {}, text));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Marks the elements whose `cell` holds any of the values, and more faintly those with any of the others.
function lightCells(elements, values, others) {
  const wanted = { lit: new Set(values), also: new Set(others) };
  for (const { cell, classList } of elements) {
    for (const name in wanted) classList.toggle(name, cell.values.some((value) => wanted[name].has(value)));
  }
}

// A view may have `visible`, those of its columns that are to be drawn. Its rows stay those of all its columns.
function visibleRows(page, view) {
  const offers = new Set((view.visible ?? view.columns).map(({ offer }) => offer));
  return rowsOf(page, view).map((row) => ({ ...row, cells: row.cells.filter(({ offer }) => offers.has(offer)) }));
}

class Grid {
  // `on` has `point(cell)`, `turn(page)` and, if it is for choosing, `press(cell)`, `pressColumn` and `pressMarked`.
  constructor(holder, on) {
    Object.assign(this, { holder, on, cells: [] });
    const cellOf = (event) => event.target.closest("td, th");
    followPointer(holder, (event) => on.point(cellOf(event)?.cell ?? null));
    holder.addEventListener("mouseleave", () => on.point(null));
    holder.addEventListener("focusin", (event) => this.enter(cellOf(event)));
    holder.addEventListener("click", (event) => this.press(cellOf(event)));
    holder.addEventListener("keydown", (event) => this.key(event, cellOf(event)));
  }

  draw(view, current) {
    this.count = rowCount(view);
    const columns = view.visible ?? view.columns;
    this.isPartial = this.count * columns.length > MOST_CELLS;
    Object.assign(this, { view, cells: [] });
    const head = make("tr", {}, make("th", { className: "source", tabIndex: 0 }, "page"));
    this.stop = head.firstChild;
    for (const column of columns) {
      head.append(gridCell("th", column.name, { column }));
      head.lastChild.style.setProperty("--hue", column.hue ?? 0);
    }
    const table = make("table", { role: "grid", ariaLabel: view.table }, make("thead", {}, head));
    for (const page of fitting.filter((page) => !this.isPartial || page === current)) {
      const body = table.appendChild(make("tbody", { page }));
      for (const { records, cells } of visibleRows(page, view)) {
        const source = gridCell("th", page.shortName, { className: "source", title: page.name });
        const own = cells.map((cell) => gridCell("td", cell.text, { cell }));
        body.append(make("tr", { records }, source, ...own));
        this.cells.push(...own);
      }
    }
    const lack = !this.count ? "No rows." : !columns.length ? NO_MATCH : "";
    this.holder.replaceChildren(table, lack && make("p", { className: "note" }, lack));
    table.hidden = !columns.length;
    this.page = current;
    this.turn(current);
  }

  turn(page) {
    if (!this.view) return;
    if (this.isPartial && this.page !== page) return this.draw(this.view, page);
    const bodies = [...this.holder.querySelectorAll("tbody")];
    for (const body of bodies) body.classList.toggle("current", body.page === page);
    const filled = new Set(this.cells.flatMap(({ cell }) => (cell.page === page && cell.text ? [cell.offer] : [])));
    for (const head of this.heads) head.classList.toggle("vacant", !filled.has(head.column.offer));
    if (!this.holder.contains(document.activeElement)) {
      this.reveal(bodies.find((body) => body.page === page)?.rows[0]?.cells[0] ?? null, true);
    }
  }

  get heads() {
    return this.holder.querySelectorAll("thead th:not(.source)");
  }

  // Shows the chosen columns, the clicked cells, and the rows that a pattern leaves out.
  mark(choice) {
    for (const head of this.heads) head.ariaSelected = Boolean(choice.columnOf(head.column.offer));
    const marks = new Map(choice.columns.map((column) => [column.offer, column.marks]));
    for (const { cell, classList } of this.cells) {
      classList.toggle("marked", Boolean(marks.get(cell.offer)?.includes(cell.record)));
    }
    const view = { columns: this.view.columns, takes: choice.view.takes };
    for (const body of this.holder.querySelectorAll("tbody")) {
      const taken = takenRecords(body.page, view);
      for (const row of body.rows) row.classList.toggle("skipped", !taken.has(row.records.at(-1)));
    }
  }

  light(values, others) {
    lightCells(this.cells, values, others);
  }

  // Scrolls only the holder, and keeps clear of its sticky header and first column.
  reveal(element = this.holder.querySelector(".lit") ?? this.holder.querySelector(".also"), toTop = false) {
    if (!element) return;
    const [box, corner] = [element, this.holder.querySelector("th")].map((each) => each.getBoundingClientRect());
    const outer = this.holder.getBoundingClientRect();
    const isAway = box.top < corner.bottom || box.bottom > outer.top + this.holder.clientHeight;
    const down =
      box.top < corner.bottom || toTop ? box.top - corner.bottom : box.bottom - outer.top - this.holder.clientHeight;
    const across = Math.min(box.left - corner.right, Math.max(0, box.right - outer.left - this.holder.clientWidth));
    this.holder.scrollBy(element.matches(".source") ? 0 : across, isAway && !element.closest("thead") ? down : 0);
  }

  enter(element) {
    if (!element) return;
    this.stop.tabIndex = -1;
    (this.stop = element).tabIndex = 0;
    const page = element.closest("tbody")?.page;
    if (page) this.on.turn(page);
    this.on.point(element.cell ?? null);
  }

  press(element) {
    if (element?.column) this.on.pressColumn?.(element.column.offer);
    else if (element?.cell?.text) this.on.press?.(element.cell);
  }

  key(event, element) {
    if (!element || event.altKey || event.ctrlKey || event.metaKey) return;
    const rows = this.holder.querySelector("table").rows;
    const [y, x] = [element.parentNode.rowIndex, element.cellIndex];
    const to = {
      ArrowUp: [y - 1, x],
      ArrowDown: [y + 1, x],
      ArrowLeft: [y, x - 1],
      ArrowRight: [y, x + 1],
      Home: [y, 0],
      End: [y, rows[y].cells.length - 1],
    }[event.key];
    if (to) {
      const next = rows[to[0]]?.cells[to[1]];
      next?.focus({ preventScroll: true });
      if (next) this.reveal(next);
    } else if (["Enter", " "].includes(event.key)) {
      if (!this.on.pressMarked?.()) this.press(element);
    } else return;
    event.preventDefault();
  }
}
