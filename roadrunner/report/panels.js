// The smaller panels: the fields, the fit of each page, the values of a clicked element, and parts of Your table.

function meter(share, isBad = false) {
  const bar = make("span", { className: `meter${isBad ? " bad" : ""}`, ariaHidden: true }, make("span"));
  bar.firstChild.style.width = `${100 * share}%`;
  return bar;
}

function fieldLine(offer, on) {
  const records = fitting
    .flatMap((page) => page.recordsOf.get(offer.table))
    .filter((record) => meets(record, [{ offer }]));
  const filled = records.filter((record) => offer.id in record.cells).length;
  const share = filled / Math.max(1, records.length);
  const box = make("input", { type: "checkbox", offer, onchange: () => on.pressColumn(offer) });
  const line = make(
    "label",
    { className: "line field", offer },
    box,
    make("span", { className: "name", title: offer.name }, offer.name, offer.isList ? make("i", {}, " list") : ""),
    meter(share),
    make("span", { className: "number", title: `${filled} of ${records.length}` }, `${Math.round(100 * share)}%`),
    make("span", { className: "detail" }),
  );
  line.onmouseenter = box.onfocus = () => on.pointColumn(offer);
  line.onmouseleave = box.onblur = () => on.pointColumn(null);
  return line;
}

// Gives each field its first value on the page, and leaves only the fields that are sought. Null seeks all.
function updateFields(holder, page, isSought) {
  for (const line of holder.querySelectorAll(".line")) {
    const { offer } = line;
    const text = textAt(offer, page.recordsOf.get(offer.table).find((record) => offer.id in record.cells));
    line.lastChild.textContent = text || "empty on this page";
    line.classList.toggle("vacant", !text);
    line.hidden = Boolean(isSought) && !isSought({ name: offer.name, offer });
  }
  for (const part of holder.querySelectorAll("section, details")) {
    part.hidden = !part.querySelector(".line:not([hidden])");
    if (part.matches("details") && (isSought || part.wasOpened)) part.open = part.wasOpened = Boolean(isSought);
  }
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

const gradeOf = ({ fit, error, problems }) => (error || problems.length || fit < data.goodFit ? "bad" : "good");

function drawFaults(holder, faults) {
  holder.replaceChildren(...faults.map((fault) => make("p", {}, fault)));
}

function drawPages(holder, turn) {
  holder.append(
    make("p", { className: "note" }, `The ${counted(data.checked.length, "page")} checked, the worst first.`),
  );
  const worseFirst = (a, b) => (gradeOf(b) === "bad") - (gradeOf(a) === "bad") || a.fit - b.fit;
  for (const checked of [...data.checked].sort(worseFirst)) {
    const { name, fit, page } = checked;
    const error = checked.error ?? checked.problems.join("; ");
    const properties = { className: "name", title: name };
    const label =
      page === null
        ? make("span", properties)
        : make("button", { ...properties, onclick: () => turn(data.pages[page]) });
    label.append(name);
    const cause = make("span", { className: error ? "cause" : "detail" }, error || (page === null ? "not shown" : ""));
    const number = make("span", { className: "number" }, fit.toFixed(2));
    holder.append(make("div", { className: "line" }, label, meter(fit, gradeOf(checked) === "bad"), number, cause));
  }
}

// The values of what was clicked in the page, if it has several.
function drawTargets(holder, targets, choice, on) {
  const button = (target) => {
    const { offer, record } = target;
    const text = textAt(offer, record);
    const properties = { offer, title: text, onclick: () => on.pressColumn(offer) };
    const made = make("button", properties, make("b", {}, choice.columnOf(offer)?.name ?? offer.name), " ", text);
    made.onmouseenter = made.onfocus = () => on.point([target]);
    return made;
  };
  holder.hidden = targets.length < 2;
  holder.replaceChildren(...(holder.hidden ? [] : ["Values here:", ...targets.map(button)]));
}

// What there is to say about the rows of a choice, each with a button that undoes it.
function drawRemarks(holder, choice, on) {
  const { table, takes } = choice.view;
  const remarks = [];
  const remark = (text, label, onclick) =>
    remarks.push(make("p", {}, make("span", {}, text), label ? make("button", { onclick }, label) : ""));
  for (const [name, take] of [...choice.wanted].filter(([, take]) => take.length)) {
    const state = takes.get(name).length ? "" : `. It applies once a column of ${name} is chosen`;
    remark(`${name}: ${patternInWords(take, name)}${state}.`, "All rows", () => on.takeAllRows(name));
  }
  if (choice.stray) {
    const result = takes.get(choice.stray).length ? "the earlier one stays" : "all rows are taken";
    const group = groupOf(choice.stray);
    const rule = `A pattern must show twice${group ? `, and its count restarts in each group (${group})` : ""}.`;
    remark(`The clicked rows form no pattern, so ${result}. ${rule}`);
  }
  const joined = choice.columns.find(({ offer }) => !lineage(table).includes(offer.table));
  if (joined) {
    const text = `${joined.name} joins all of ${joined.offer.table} in one cell.`;
    remark(text, "A row for each", () => on.carryTo(joined.offer.table));
  }
  holder.replaceChildren(...remarks);
}

// `changed` is told whether the names need drawing again.
function drawNames(holder, choice, changed) {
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
      size: Math.max(4, column.name.length),
      spellcheck: false,
      column,
    });
    input.oninput = () => {
      column.name = input.value;
      input.size = Math.max(4, column.name.length);
      changed(false);
    };
    const left = act("‹", "Move left", () => choice.move(column, -1));
    const remove = act("×", "Remove", () => choice.drop(column.offer));
    return make("span", { className: "chip" }, input, left, remove);
  };
  holder.replaceChildren(...choice.columns.map(chip));
}
