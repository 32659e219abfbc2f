// Ties the page, the tables and the choice together.

const byId = (id) => document.getElementById(id);
const HINT = "Point at a value to find it in the table; click to choose it. Keys: arrows, Enter, [ and ].";
// How long the button says that it has copied, in milliseconds.
const CONFIRMING = 1500;

const state = { page: null, view: savedView(data.main) };
let frame;

const cellActions = {
  turn,
  point(cell) {
    const isHere = cell?.row?.page === state.page;
    light(cell?.values ?? [], cell?.offer, cell?.text, isHere);
    if (isHere) frame.reveal();
  },
};
const columnActions = {
  pressColumn({ name, offer }) {
    if (columnOf(offer)) unchoose(offer);
    else choose(offer, name);
    changed(true);
  },
  pointColumn(offer) {
    light(offer ? state.page.rows.get(offer.table).flatMap((row) => valuesAt(offer, row)) : [], offer, "");
    frame.reveal();
  },
};
const found = new Grid(byId("rows"), {
  ...cellActions,
  ...columnActions,
  // A cell that joins a column of a list stands for no one row of it.
  press: (cell) => (cell.row.table === cell.offer.table ? press(cell) : columnActions.pressColumn(cell)),
});
const preview = new Grid(byId("preview"), cellActions);

function light(values, offer, text, isOnPage = true) {
  frame.light(isOnPage ? values : []);
  found.light(values);
  preview.light(values);
  const name = offer && (columnOf(offer)?.name ?? (offer.isNew ? "not a field yet" : offer.name));
  byId("pointed").replaceChildren(...(offer ? [make("b", {}, name), " ", text] : [HINT]));
}

function pointOnPage(target) {
  light(target ? valuesAt(target.offer, target.row) : [], target?.offer, target && textAt(target.offer, target.row));
  found.reveal();
  preview.reveal();
}

function press({ offer, row }) {
  toggle(offer, row, state.view.columns.find((column) => column.offer === offer)?.name);
  changed(true);
}

function paint() {
  frame.paint(state.view, choice.columns.length ? chosenView() : null);
}

function turn(page) {
  if (!page || page === state.page) return;
  state.page = page;
  Object.assign(byId("page"), { selectedIndex: data.pages.indexOf(page), title: page.name });
  Object.assign(byId("fit"), {
    textContent: `fit ${page.fit.toFixed(2)}`,
    className: `badge ${page.fit < data.goodFit ? "bad" : "good"}`,
  });
  Object.assign(byId("problem"), { textContent: `This page gives no rows: ${page.error}`, hidden: !page.error });
  frame.show(page);
  paint();
  showFirstValue();
  found.turn(page);
  preview.turn(page);
}

const turnBy = (step) => turn(data.pages[data.pages.indexOf(state.page) + step]);

// Real pages open with screens of navigation.
function showFirstValue() {
  const first = frame.nodesOf(rowsOf(state.page, state.view)[0]?.[0]?.values ?? [])[0];
  frame.document.defaultView.scrollTo(0, 0);
  frame.reveal(first ?? null, 1 / 2);
  frame.cursor = Math.max(-1, frame.stops.indexOf(first) - 1);
}

function describe(view) {
  const patterns = [...view.takes].filter(
    ([name, take]) => take.length && view.columns.some(({ offer }) => wayTo(offer).includes(name)),
  );
  const inWords = ([name, take]) =>
    `${name}: ${take.flatMap((is, at) => (is ? [at + 1] : [])).join(", ")} of every ${take.length}`;
  const isList = tables.get(view.table).parent !== null;
  const advice = isList && !patterns.length ? ["click more rows of a column to take a pattern"] : [];
  return [counted(preview.count, "row"), ...patterns.map(inWords), ...advice].join(" · ");
}

function changed(namesToo) {
  const isEmpty = !choice.columns.length;
  const fault = choice.columns.map(nameFault).find(Boolean);
  byId("yours").classList.toggle("empty", isEmpty);
  if (namesToo) drawNames(byId("names"), changed);
  for (const input of byId("names").querySelectorAll("input")) input.ariaInvalid = Boolean(nameFault(input.column));
  for (const box of byId("fields").querySelectorAll("input")) box.checked = Boolean(columnOf(box.offer));
  found.markChosen();
  if (!isEmpty) preview.draw(chosenView(), state.page);
  byId("about").textContent = isEmpty
    ? "Click values in the page, or column heads above, to choose columns."
    : describe(preview.view);
  Object.assign(byId("command"), { textContent: isEmpty ? "" : (fault ?? command()), className: fault ? "fault" : "" });
  byId("copy").disabled = Boolean(fault);
  paint();
}

async function copy() {
  getSelection().selectAllChildren(byId("command"));
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(command());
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
    byId("table").hidden = chosen !== tabs[0];
  };
  tabs.forEach((tab, at) => {
    tab.onclick = tab.onfocus = () => open(tab);
    tab.onkeydown = (event) => tabs.at((at + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0)) % tabs.length).focus();
  });
  open(tabs[0]);
}

function setUpSummary() {
  const bad = data.checked.filter((page) => page.error).length;
  const checked =
    data.checked.length < data.found ? `${data.checked.length.toLocaleString("en")} checked` : "all checked";
  const shown = data.pages.length < data.found ? `A sample of ${data.pages.length} of` : "All";
  byId("summary").textContent =
    `${shown} ${counted(data.found, "page")} · ${checked} · ${bad ? `${bad} not fitting` : "all fit"}`;
  byId("wrapper").textContent = data.wrapper;
  document.title = `${data.wrapper} · roadrunner report`;
  if (bad) byId("pages-tab").append(make("span", { className: "badge bad" }, bad));
}

function start() {
  frame = new Frame(byId("frame"), { point: pointOnPage, press });
  setUpTabs();
  setUpSummary();
  // A long folder that all pages share would push their own names out of sight.
  const folder = data.pages[0].name.slice(0, -shortName(data.pages[0]).length);
  const skipped = data.pages.every((page) => page.name.startsWith(folder)) ? folder.length : 0;
  for (const { name, error } of data.pages)
    byId("page").add(new Option(name.slice(skipped) + (error ? " (does not fit)" : "")));
  for (const { name } of data.tables.filter((table) => table.shown && table.columns.length)) {
    const rows = fitting.flatMap((page) => rowsOf(page, savedView(name))).length;
    byId("table").add(new Option(`${name} · ${counted(rows, "row")}`, name, false, name === data.main));
  }
  byId("page").onchange = (event) => turn(data.pages[event.target.selectedIndex]);
  byId("previous").onclick = () => turnBy(-1);
  byId("next").onclick = () => turnBy(1);
  byId("table").onchange = (event) => {
    state.view = savedView(event.target.value);
    found.draw(state.view, state.page);
    changed(false);
    showFirstValue();
  };
  byId("clear").onclick = () => {
    choice.columns = [];
    changed(true);
    byId("page").focus();
  };
  byId("copy").onclick = copy;
  for (const each of [document, frame.document]) {
    each.addEventListener("keydown", (event) => {
      const step = { "[": -1, "]": 1 }[event.key];
      if (step && !event.metaKey && !event.target.closest(".chip")) turnBy(step);
    });
  }
  drawFields(byId("fields"), columnActions);
  drawPages(byId("pages"), turn);
  turn(fitting[0] ?? data.pages[0]);
  found.draw(state.view, state.page);
  changed(true);
  light([]);
  document.body.classList.add("ready");
}

// The window's load waits for the frame's.
addEventListener("load", start);
