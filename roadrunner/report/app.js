// Ties the page, the tables and the choice together.

const byId = (id) => document.getElementById(id);
const HINT = "Point at a value to find it in the table; click to choose it. Keys: arrows, Enter, [ and ].";
// How long the button says that it has copied, in milliseconds.
const CONFIRMING = 1500;

// `press` chooses what is marked, whether the pointer or a key has marked it.
const state = { page: null, choice: null, press: null };
let frame;

const actions = {
  turn,
  point(cell) {
    const isHere = cell?.page === state.page;
    light(cell?.values ?? [], [], isHere);
    tell(cell?.offer, cell?.values, cell?.page);
    state.press = cell?.text ? () => actions.press(cell) : null;
    if (isHere) frame.reveal();
  },
  // A cell that joins a column of a list stands for no one row of it.
  press({ offer, record }) {
    if (record.table === offer.table) state.choice.click(offer, record);
    else state.choice.toggle(offer);
    changed(true);
  },
  pressMarked() {
    const { press } = state;
    press?.();
    return Boolean(press);
  },
  pressColumn(offer) {
    state.choice.toggle(offer);
    changed(true);
  },
  pointColumn(offer) {
    const values = offer ? valuesAt(offer, state.page.records[0]) : [];
    light(values);
    tell(offer, values, state.page);
    state.press = offer && (() => actions.pressColumn(offer));
    frame.reveal();
  },
  takeAllRows(table) {
    state.choice.takeAllRows(table);
    changed(false);
    byId("take-all").focus();
  },
  carryTo(table) {
    showTable(table);
    byId("table").focus();
  },
};
const pageActions = {
  point(targets) {
    const [values = [], ...others] = targets.map(({ offer, record }) => valuesAt(offer, record));
    recordList.follow([...values, ...others.flat()]);
    light(values, others.flat());
    tell(targets[0]?.offer, values, state.page);
    for (const each of [found, recordList, preview]) each.reveal();
    state.press = targets.length ? () => pageActions.press(targets) : null;
  },
  pressMarked: actions.pressMarked,
  press(targets) {
    drawTargets(byId("here"), targets, state.choice, { point: pageActions.point, pressColumn: actions.pressColumn });
    if (targets.length) actions.press(targets[0]);
  },
};
const found = new Grid(byId("rows"), actions);
const recordList = new RecordList(byId("record"), actions);
const preview = new Grid(byId("preview"), { turn, point: actions.point });

function light(values, others = [], isOnPage = true) {
  frame.light(isOnPage ? values : []);
  for (const each of [found, recordList, preview]) each.light(values, others);
}

// Why the page does not show a value as it stands, if it does not.
function whereabouts(offer, values, page) {
  if (!values.length) return page === state.page ? "empty here" : `empty on another page, ${page.name}`;
  if (page !== state.page) return `on another page, ${page.name}`;
  if (!values.some(hasPlace)) return "hidden metadata";
  return offer.attribute && `in the attribute ${offer.attribute}`;
}

function tell(offer, values, page) {
  if (!offer) return byId("pointed").replaceChildren(HINT);
  const column = state.choice.columnOf(offer) ?? state.choice.saved.columns.find((each) => each.offer === offer);
  const name = column?.name ?? (offer.isNew ? "not a field yet" : offer.name);
  const where = whereabouts(offer, values, page);
  byId("pointed").replaceChildren(make("b", {}, name), " ", where && make("i", {}, `(${where}) `), textOf(values));
}

// A test of columns for the filter, or null if that is empty.
function sought() {
  const plain = (text) => text.toLowerCase().replaceAll("_", " ");
  const words = plain(byId("filter").value).trim();
  const textsOf = (offer) =>
    (offer.texts ??= plain(data.pages.map(({ records }) => textAt(offer, records[0])).join("\n")));
  const has = ({ name, offer }) => plain(name).includes(words) || textsOf(offer).includes(words);
  return words ? has : null;
}

// Draws what depends on the table, the page and the filter. The grid is spared if only the page is new.
function drawFound(isNewPage = false) {
  const [{ saved }, isSought] = [state.choice, sought()];
  const columns = saved.columns.map((column, at) => ({ ...column, hue: hueOf(at) }));
  const view = { ...saved, visible: columns.filter(isSought ?? Boolean) };
  // A click in the grid turns the page, and the cell under the pointer must stay.
  if (isNewPage && found.view) found.turn(state.page);
  else found.draw(view, state.page);
  found.mark(state.choice);
  recordList.draw(view, state.page);
  updateFields(byId("fields"), state.page, isSought);
  describe();
  byId("take-all").textContent = isSought ? `Take these ${found.heads.length}` : "Take all";
}

function turn(page) {
  if (!page || page === state.page) return;
  state.page = page;
  Object.assign(byId("page"), { selectedIndex: data.pages.indexOf(page), title: page.path });
  const faults = page.error ? [`This page gives no rows: ${page.error}`] : page.problems;
  Object.assign(byId("fit"), { textContent: `fit ${page.fit.toFixed(2)}`, className: `badge ${gradeOf(page)}` });
  drawFaults(byId("problem"), faults);
  state.press = null;
  byId("here").hidden = true;
  frame.show(page);
  frame.paint(state.choice);
  showFirstValue();
  drawFound(true);
  preview.turn(page);
  describe();
  remember();
}

const turnBy = (step) => turn(data.pages[data.pages.indexOf(state.page) + step]);

function showTable(name) {
  state.choice.moveTo(name);
  byId("table").value = name;
  byId("here").hidden = true;
  drawFound();
  changed(true);
  showFirstValue();
}

// Real pages open with screens of navigation.
function showFirstValue() {
  const cells = rowsOf(state.page, state.choice.saved)[0]?.cells ?? [];
  const first = frame.nodesOf(cells.flatMap((cell) => cell.values))[0];
  frame.document.defaultView.scrollTo(0, 0);
  frame.reveal(first ?? null, 1 / 2);
  frame.cursor = frame.stops.findIndex((stop) => first?.contains(stop));
}

// Every count of rows is that of the CSV file which the command makes.
function describe() {
  const { isEmpty, patterns, saved, view } = state.choice;
  const [count, vacant] = [rowCount(view), byId("rows").querySelectorAll(".vacant").length];
  const sample = data.pages.length < data.found ? ` from ${data.pages.length} of ${counted(data.found, "page")}` : "";
  const total = counted(count, "row") + sample;
  const extent = (grid) => (grid.isPartial ? `Only this page's rows are shown, of ${total}` : total);
  const width = (sought() ? `${found.heads.length} of ` : "") + counted(saved.columns.length, "column");
  byId("extent").textContent = `${extent(found)} · ${width}${vacant ? `, ${vacant} empty here` : ""}`;
  const advice = lineage(saved.table).length > 1 && !patterns.size ? " · click more rows for a pattern" : "";
  byId("about").textContent = isEmpty
    ? "is the whole table above. Click values or column heads to choose."
    : extent(preview) + advice;
}

function remember() {
  const kept = JSON.stringify({ ...state.choice.toJSON(), page: data.pages.indexOf(state.page) });
  history.replaceState(null, "", `#${encodeURIComponent(kept)}`);
}

function recalled() {
  try {
    const kept = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    return [Choice.from(kept), data.pages[kept.page]];
  } catch {
    return [new Choice(data.main)];
  }
}

function changed(namesToo) {
  const { choice } = state;
  byId("yours").classList.toggle("empty", choice.isEmpty);
  if (namesToo) drawNames(byId("names"), choice, changed);
  for (const input of byId("names").querySelectorAll("input")) {
    input.ariaInvalid = Boolean(choice.nameFault(input.column));
  }
  for (const box of byId("fields").querySelectorAll("input")) box.checked = Boolean(choice.columnOf(box.offer));
  for (const button of byId("here").children) button.ariaPressed = Boolean(choice.columnOf(button.offer));
  found.mark(choice);
  recordList.mark(choice);
  if (!choice.isEmpty) preview.draw(choice.view, state.page);
  describe();
  drawRemarks(byId("remarks"), choice, actions);
  const { steps, fault } = commandFor(choice);
  byId("command").replaceChildren(...(steps ?? [fault]).map((text) => make("span", {}, text)));
  byId("command").className = fault ? "fault" : "";
  byId("copy").disabled = Boolean(fault);
  frame.paint(choice);
  remember();
}

async function copy() {
  getSelection().selectAllChildren(byId("command"));
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
  } catch {
    isCopied = document.execCommand("copy");
  }
  byId("copy").textContent = isCopied ? "Copied" : "Selected";
  setTimeout(() => (byId("copy").textContent = "Copy"), CONFIRMING);
}

function setUpTabs() {
  const tabs = [...document.querySelectorAll("[role=tab]")];
  const open = (chosen) => {
    for (const tab of tabs) {
      Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
      byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
    byId("filter").hidden = byId("unit").hidden = chosen.id === "pages-tab";
  };
  tabs.forEach((tab, at) => {
    tab.onclick = tab.onfocus = () => open(tab);
    tab.onkeydown = (event) => tabs.at((at + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0)) % tabs.length).focus();
  });
  open(tabs[0]);
}

function setUpSummary() {
  const skipped = data.checked.filter((page) => page.error).length;
  const damaged = data.checked.filter((page) => page.problems.length).length;
  const faults = [
    skipped && `${skipped} not fitting`,
    damaged && `${damaged} with problems`,
    data.problems.length && `${counted(data.problems.length, "column")} lost`,
  ].filter(Boolean);
  const checked =
    data.checked.length < data.found ? `${data.checked.length.toLocaleString("en")} checked` : "all checked";
  const shown = data.pages.length < data.found ? `A sample of ${data.pages.length} of` : "All";
  const verdict = make("span", { className: faults.length ? "cause" : "" }, faults.join(" · ") || "all fit");
  byId("summary").append(`${shown} ${counted(data.found, "page")} · ${checked} · `, verdict);
  drawFaults(byId("losses"), data.problems);
  byId("wrapper").textContent = data.wrapper;
  document.title = `${data.wrapper} · roadrunner report`;
  if (skipped + damaged) byId("pages-tab").append(make("span", { className: "badge bad" }, skipped + damaged));
}

function setUpTables() {
  const itemsOf = (name) => fitting.flatMap((page) => groupsOf(page, name, savedView(name).columns).flat()).length;
  const option = ({ name }) => new Option(`${name} · ${counted(itemsOf(name), "item")}`, name);
  const hasItems = ({ name, columns }) => columns.length && itemsOf(name);
  const offered = data.tables.filter((table) => table.name === state.choice.saved.table || hasItems(table));
  const hidden = offered.filter((table) => !table.shown);
  byId("table").append(...offered.filter((table) => table.shown).map(option));
  if (hidden.length) byId("table").append(make("optgroup", { label: "Hidden tables" }, ...hidden.map(option)));
  byId("table").onchange = (event) => showTable(event.target.value);
  byId("table").value = state.choice.saved.table;
}

function start() {
  const [choice, page] = recalled();
  state.choice = choice;
  frame = new Frame(byId("frame"), pageActions);
  setUpTabs();
  setUpSummary();
  setUpTables();
  for (const { name, error, problems } of data.pages) {
    byId("page").add(new Option(name + (error ? " (does not fit)" : problems.length ? " (has problems)" : "")));
  }
  byId("page").onchange = (event) => turn(data.pages[event.target.selectedIndex]);
  byId("previous").onclick = () => turnBy(-1);
  byId("next").onclick = () => turnBy(1);
  byId("filter").oninput = () => drawFound();
  byId("take-all").onclick = () => {
    state.choice.addAll(found.view.visible);
    changed(true);
  };
  byId("clear").onclick = () => {
    state.choice.clear();
    changed(true);
    byId("page").focus();
  };
  byId("copy").onclick = copy;
  for (const each of [document, frame.document]) {
    each.addEventListener("keydown", (event) => {
      const step = { "[": -1, "]": 1 }[event.key];
      if (step && !event.metaKey && !event.target.closest(".chip, #filter")) turnBy(step);
    });
  }
  drawFields(byId("fields"), actions);
  drawPages(byId("pages"), turn);
  turn(page ?? fitting[0] ?? data.pages[0]);
  changed(true);
  tell(null);
  document.body.classList.add("ready");
}

// The window's load waits for the frame's.
addEventListener("load", start);
