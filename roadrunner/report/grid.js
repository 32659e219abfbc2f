// A view's rows from all embedded pages, as a table that arrow keys move through.

// A browser lays out this many cells at once without a pause. Beyond, pages are drawn as they are turned to.
const MOST_CELLS = 12000;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const shortName = (page) => page.name.split(/[\\/]/).at(-1);

class Grid {
  // `on` has `point(cell)`, `press(cell)`, `turn(page)` and, if columns can be chosen, `pressColumn(column)`.
  constructor(holder, on) {
    Object.assign(this, { holder, on, cells: [], lit: [] });
    const cellOf = (event) => event.target.closest("td, th");
    holder.addEventListener("mouseover", (event) => on.point(cellOf(event)?.cell ?? null));
    holder.addEventListener("mouseleave", () => on.point(null));
    holder.addEventListener("focusin", (event) => this.enter(cellOf(event)));
    holder.addEventListener("click", (event) => this.press(cellOf(event)));
    holder.addEventListener("keydown", (event) => this.key(event, cellOf(event)));
  }

  draw(view, current) {
    const pages = fitting.map((page) => ({ page, rows: rowsOf(page, view) }));
    this.count = pages.reduce((sum, { rows }) => sum + rows.length, 0);
    this.isPartial = this.count * view.columns.length > MOST_CELLS;
    this.cells = [];
    const head = make("tr", {}, make("th", { className: "source", tabIndex: 0 }, "page"));
    this.stop = head.firstChild;
    view.columns.forEach((column, at) => {
      head.append(make("th", { column, tabIndex: -1, title: column.name }, make("div", {}, column.name)));
      head.lastChild.style.setProperty("--hue", hueOf(at));
    });
    const table = make("table", { role: "grid", ariaLabel: view.table }, make("thead", {}, head));
    for (const { page, rows } of pages.filter(({ page }) => !this.isPartial || page === current)) {
      const body = table.appendChild(make("tbody", { page }));
      for (const cells of rows) {
        const source = make(
          "th",
          { className: "source", tabIndex: -1, title: page.name },
          make("div", {}, shortName(page)),
        );
        const own = cells.map((cell) =>
          make("td", { cell, tabIndex: -1, title: cell.text }, make("div", {}, cell.text)),
        );
        body.append(make("tr", {}, source, ...own));
        this.cells.push(...own);
      }
    }
    this.holder.replaceChildren(table, this.count ? "" : make("p", { className: "note" }, "No rows."));
    this.view = view;
    this.turn(current);
  }

  turn(page) {
    if (!this.view) return;
    const bodies = [...this.holder.querySelectorAll("tbody")];
    if (this.isPartial && !page.error && bodies[0]?.page !== page) return this.draw(this.view, page);
    for (const body of bodies) body.classList.toggle("current", body.page === page);
    if (!this.holder.contains(document.activeElement)) {
      this.reveal(bodies.find((body) => body.page === page)?.rows[0]?.cells[0], true);
    }
  }

  markChosen() {
    for (const head of this.holder.querySelectorAll("thead th:not(.source)")) {
      head.ariaSelected = Boolean(columnOf(head.column.offer));
    }
  }

  // Marks the cells that hold any of the values.
  light(values) {
    const wanted = new Set(values);
    for (const element of this.lit) element.classList.remove("lit");
    this.lit = this.cells.filter(({ cell }) => cell.values.some((value) => wanted.has(value)));
    for (const element of this.lit) element.classList.add("lit");
  }

  // Scrolls only the holder, and keeps clear of its sticky header and first column.
  reveal(element = this.lit[0], toTop = false) {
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
    if (element?.column) this.on.pressColumn?.(element.column);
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
    } else if (["Enter", " "].includes(event.key)) this.press(element);
    else return;
    event.preventDefault();
  }
}
