// The schema with how often each field is filled, the fit of each page, and the names of the chosen columns.

function meter(share, isBad = false) {
  const bar = make("span", { className: `meter${isBad ? " bad" : ""}`, ariaHidden: true }, make("span"));
  bar.firstChild.style.width = `${100 * share}%`;
  return bar;
}

function fieldLine(offer, on) {
  const rows = fitting
    .flatMap((page) => page.rows.get(offer.table))
    .filter((row) => !row.parent || row.counts || textAt(offer, row));
  const texts = rows.map((row) => textAt(offer, row)).filter(Boolean);
  const share = texts.length / Math.max(1, rows.length);
  const box = make("input", { type: "checkbox", offer, onchange: () => on.pressColumn({ name: offer.name, offer }) });
  const name = make(
    "span",
    { className: "name", title: offer.name },
    offer.name,
    offer.isList ? make("i", {}, " list") : "",
  );
  const filled = make(
    "span",
    { className: "number", title: `${texts.length} of ${rows.length}` },
    `${Math.round(100 * share)}%`,
  );
  const line = make(
    "label",
    { className: "line field" },
    box,
    name,
    meter(share),
    filled,
    make("span", { className: "detail" }, texts[0] ?? ""),
  );
  line.onmouseenter = box.onfocus = () => on.pointColumn(offer);
  line.onmouseleave = box.onblur = () => on.pointColumn(null);
  return line;
}

function drawFields(holder, on) {
  const section = (table) => {
    const own = data.offers.filter((offer) => offer.table === table.name && !offer.isNew);
    const hidden = own.filter((offer) => !offer.shown);
    const lines = (offers) => offers.map((offer) => fieldLine(offer, on));
    const title = make(
      "h3",
      {},
      lineage(table.name).join(" › "),
      table.name === data.main ? make("span", { className: "badge" }, "main") : "",
    );
    const more = hidden.length
      ? make("details", {}, make("summary", {}, counted(hidden.length, "hidden field")), ...lines(hidden))
      : "";
    return make("section", {}, title, ...lines(own.filter((offer) => offer.shown)), more);
  };
  const shown = data.tables
    .filter((table) => table.shown)
    .sort((a, b) => (b.name === data.main) - (a.name === data.main));
  const hidden = data.tables.filter((table) => !table.shown);
  holder.append(
    make(
      "p",
      { className: "note" },
      `How often each field is filled, on the ${counted(fitting.length, "page")} shown that fit.`,
    ),
    ...shown.map(section),
    hidden.length
      ? make("details", {}, make("summary", {}, counted(hidden.length, "hidden table")), ...hidden.map(section))
      : "",
  );
}

function drawPages(holder, turn) {
  holder.append(
    make("p", { className: "note" }, `The ${counted(data.checked.length, "page")} checked, the worst fit first.`),
  );
  for (const { name, fit, error, page } of data.checked) {
    const properties = { className: "name", title: name };
    const label =
      page === null
        ? make("span", properties)
        : make("button", { ...properties, onclick: () => turn(data.pages[page]) });
    label.append(shortName({ name }));
    const cause = make("span", { className: error ? "cause" : "detail" }, error ?? (page === null ? "not shown" : ""));
    const number = make("span", { className: "number" }, fit.toFixed(2));
    holder.append(make("div", { className: "line" }, label, meter(fit, fit < data.goodFit), number, cause));
  }
}

// `changed` is told whether the names need drawing again.
function drawNames(holder, changed) {
  const chip = (column) => {
    const act = (text, label, action) => {
      const onclick = () => {
        const at = choice.columns.indexOf(column);
        action();
        changed(true);
        // The button is gone with its chip, and the keyboard must not lose its place.
        const moved = holder.children[choice.columns.indexOf(column)]?.querySelector("button");
        (moved ?? (holder.children[at] ?? holder.lastChild)?.firstChild ?? document.getElementById("page")).focus();
      };
      return make("button", { ariaLabel: label, title: label, onclick }, text);
    };
    const input = make("input", {
      value: column.name,
      ariaLabel: `Name for ${column.offer.address}`,
      spellcheck: false,
      column,
    });
    input.oninput = () => {
      column.name = input.value;
      changed(false);
    };
    const buttons = [act("‹", "Move left", () => move(column, -1)), act("×", "Remove", () => unchoose(column.offer))];
    return make("span", { className: "chip" }, input, ...buttons);
  };
  holder.replaceChildren(...choice.columns.map(chip));
}
