// One row of a view as a list, which suits a table that is wider than the window.

class RecordList {
  // `on` has `point(cell)` and `pressColumn(offer)`.
  constructor(holder, on) {
    Object.assign(this, { holder, on, rows: [], at: 0 });
    const step = (text, ariaLabel, by) => make("button", { ariaLabel, onclick: () => this.show(this.at + by) }, text);
    this.buttons = [step("‹", "Previous record", -1), step("›", "Next record", 1)];
    [this.place, this.list] = [make("span"), make("div")];
    holder.append(make("nav", {}, ...this.buttons, this.place), this.list);
  }

  draw(view, page) {
    const at = page === this.page && view.table === this.view.table ? this.at : 0;
    Object.assign(this, { view, page, rows: page.error ? [] : visibleRows(page, view) });
    this.show(at);
  }

  show(at) {
    this.at = Math.max(0, Math.min(at, this.rows.length - 1));
    this.place.textContent = this.rows.length
      ? `Row ${this.at + 1} of ${this.rows.length} on ${this.page.name}`
      : `No rows on ${this.page.name}`;
    for (const button of this.buttons) button.hidden = this.rows.length < 2;
    this.list.replaceChildren(...(this.rows[this.at]?.cells ?? []).map((cell, at) => this.line(cell, at)));
    if (this.choice) this.mark(this.choice);
  }

  line(cell, at) {
    const { name, hue } = this.view.visible[at];
    const box = make("input", { type: "checkbox", onchange: () => this.on.pressColumn(cell.offer) });
    const line = make(
      "label",
      { className: `line entry${cell.text ? "" : " vacant"}`, cell },
      box,
      make("span", { className: "name", title: name }, name),
      make("span", { className: "detail" }, cell.text || "empty"),
    );
    line.style.setProperty("--hue", hue);
    line.onmouseenter = box.onfocus = () => this.on.point(cell);
    line.onmouseleave = box.onblur = () => this.on.point(null);
    return line;
  }

  mark(choice) {
    this.choice = choice;
    for (const line of this.list.children) line.firstChild.checked = Boolean(choice.columnOf(line.cell.offer));
  }

  light(values, others) {
    lightCells([...this.list.children], values, others);
  }

  // Turns to a row that has one of the values.
  follow(values) {
    const has = (row) => row?.cells.some((cell) => cell.values.some((value) => values.includes(value)));
    if (!this.holder.hidden && !has(this.rows[this.at]) && this.rows.some(has)) this.show(this.rows.findIndex(has));
  }

  reveal() {
    this.list.querySelector(".lit")?.scrollIntoView({ block: "nearest" });
  }
}
