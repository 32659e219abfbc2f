import json

import pytest
from pages import NAMES, page, rows

import roadrunner
from roadrunner.page import embedded
from roadrunner.page.literals import text_of_value
from roadrunner.page.parser import Parsing, parse


def lamps(number, size=4):
    return [{"name": NAMES[5 * number + n], "price": f"{5 * number + n}.50"} for n in range(size)]


def expected(*numbers):
    return [(lamp["name"], lamp["price"]) for number in numbers for lamp in lamps(number)]


def shell(script):
    return page('<div id="app"></div>' + script, "<title>Lamps</title>")


def cells(wrapper, pages, *names):
    return [tuple(row[name] for name in names) for row in wrapper.rows(pages, strict=True)]


def as_javascript(data):
    return json.dumps(data).replace('"name"', "name").replace('"', "'").replace("}]", "},]")


def as_apollo(items):
    cache = {f"Lamp:{item['price']}": item for item in reversed(items)}
    query = {f'lamps({{"from":"{items[0]["name"]}"}})': [{"__ref": f"Lamp:{item['price']}"} for item in items]}
    return {"apollo": cache | {"ROOT_QUERY": query}}


def as_nuxt(items):
    values = [["ShallowReactive", 1], {"lamps": 2}, [3 + 3 * n for n in range(len(items))]]
    for item in items:
        values += [{"name": len(values) + 1, "price": len(values) + 2}, item["name"], item["price"]]
    return values


def as_flight(items):
    stream = '1:I[7,[],""]\n2:T3,é\n3:' + json.dumps(
        ["$", "div", None, {"children": ["$", "$L1", None, {"lamps": items}]}]
    )
    return "".join(
        f"<script>self.__next_f.push({json.dumps([1, part])})</script>" for part in (stream[:70], stream[70:])
    )


def json_script(data):
    return f'<script type="application/json" id="state">{json.dumps(data)}</script>'


FORMS = {
    "json script": lambda items: json_script({"props": {"items": items}}),
    "escaped": lambda items: f'<script type="application/json">{json.dumps(items).replace(chr(34), "&q;")}</script>',
    "top-level array": json_script,
    "assignment": lambda items: f"<script>window.__STATE__ = {json.dumps({'items': items})};start()</script>",
    "assignment by key": lambda items: f"<script>window['state']={json.dumps(items)}</script>",
    "javascript": lambda items: (
        f"<script>var shop = {{on: function(a) {{}}, t: 'x'.trim(), items: {as_javascript(items)}}}</script>"
    ),
    "JSON.parse": lambda items: f"<script>const state = JSON.parse({json.dumps(json.dumps(items))})</script>",
    "hex escapes": lambda items: (
        "<script>state = JSON.parse('" + json.dumps(items).replace('"', r"\x22") + "')</script>"
    ),
    "argument": lambda items: f"<script>dataLayer.push({json.dumps({'items': items})})</script>",
    "one call a record": lambda items: "".join(f"<script>show({json.dumps(item)})</script>" for item in items),
    "attribute": lambda items: f"<div data-page='{json.dumps({'items': items})}'></div>",
    "json in a string": lambda items: json_script({"body": json.dumps({"items": items})}),
    "keyed by ids": lambda items: json_script({"byId": {"id" + item["price"]: item for item in items}}),
    "apollo": lambda items: json_script(as_apollo(items)),
    "nuxt": lambda items: json_script(as_nuxt(items)),
    "nuxt 2": lambda items: (
        f"<script>window.__NUXT__=(function(a){{return {{data:{as_javascript(items[:-1])[:-2]},a]}}}}"
        f"({as_javascript(items[-1])}));</script>"
    ),
    "next flight": as_flight,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_shell_with_its_state_in_a_script_gives_a_table(form, tmp_path):
    pages = [shell(form(lamps(number))) for number in range(5)]
    roadrunner.infer(pages[:3]).save(tmp_path / "w.json")
    assert cells(roadrunner.load(tmp_path / "w.json"), pages[3:], "name", "price") == expected(3, 4)


def test_keys_count_by_their_name_in_any_order_and_may_be_missing():
    def state(n):
        return {
            "line1": f"{n} {NAMES[n]} Road",
            "line2": f"{NAMES[n + 9]} Town",
            "name": NAMES[n + 20],
            "open": n % 2 == 0,
        }

    wrapper = roadrunner.infer([shell(json_script(state(n))) for n in range(4)])
    unseen = shell(json_script({"new": "x", "open": False, "name": "Oak", "line2": "Oak Town", "line1": None}))
    [row] = rows(wrapper, [unseen])
    assert sorted(filter(None, row)) == ["Oak", "Oak Town", "false"]


@pytest.mark.parametrize("frame", ["", "<h1>Lamps</h1><p>All that we have in stock.</p>"])
def test_an_empty_array_is_no_results_but_a_lost_one_is_damage(frame):
    wrapper = roadrunner.infer([shell(frame + json_script({"items": lamps(n)})) for n in range(3)])
    assert rows(wrapper, [shell(frame + json_script({"items": []}))]) == []
    with pytest.raises(roadrunner.RoadrunnerError):
        rows(wrapper, [shell(frame + json_script({"lamps": lamps(4)}))])


def test_an_array_of_arrays_is_a_table():
    pages = [shell(json_script({"rows": [list(item.values()) for item in lamps(n)]})) for n in range(3)]
    assert rows(roadrunner.infer(pages), pages) == expected(0, 1, 2)


def product(n, state):
    body = f"<h1>{NAMES[n]} Lamp</h1><p class=price>${n}.50</p><p class=maker>{NAMES[n + 9]} Works</p>"
    return page(body + json_script(state))


def test_what_all_pages_have_alike_is_not_in_the_wrapper_and_tokens_are_no_columns(tmp_path):
    words = {f"message{n}": f"Translation number {n}" for n in range(3000)}
    pages = [product(n, {"i18n": words, "csrfToken": f"{hash((n, 7)):x}aZ9", "sku": f"L-{n}7"}) for n in range(4)]
    wrapper = roadrunner.infer(pages)
    wrapper.save(tmp_path / "w.json")
    assert "Translation" not in (tmp_path / "w.json").read_text()
    assert not any("aZ9" in cell for row in rows(wrapper, pages) for cell in row)


def test_a_value_in_a_script_can_be_picked_and_has_no_xpath():
    pages = [product(n, {"stock": {"shelf": f"S-{n}7"}}) for n in range(4)]
    picked = roadrunner.infer(pages).pick(pages[0], {"where": "S-07"})
    assert rows(picked, pages[1:3]) == [("S-17",), ("S-27",)]
    [table] = picked.xpaths().values()
    assert not table["fields"]
    assert "JSON" in table["notes"]["where"]


def test_a_wrapper_that_reads_no_script_parses_none(monkeypatch):
    pages = [product(n, {"shelf": f"S-{n}7"}) for n in range(4)]
    picked = roadrunner.infer(pages).pick(pages[0], {"price": "$0.50"})
    monkeypatch.setattr(embedded, "container_in", pytest.fail)
    assert rows(picked, pages[1:2]) == [("$1.50",)]


def test_an_update_keeps_the_fields_and_adds_new_keys():
    wrapper = roadrunner.infer([shell(json_script(lamps(n))) for n in range(3)])
    later = [
        shell(json_script([item | {"brand": NAMES[30 + int(item["price"][:2])]} for item in lamps(n)])) for n in (3, 4)
    ]
    updated = roadrunner.infer(later, update=wrapper)
    assert cells(updated, later, "name", "price") == expected(3, 4)
    assert cells(updated, later, "brand")[0] == (NAMES[45],)


def test_a_shell_with_only_settings_is_still_called_a_shell():
    settings = json_script({"api": "/v1", "theme": "dark", "lang": "en"})
    with pytest.raises(roadrunner.RoadrunnerError, match="scripts but no content"):
        roadrunner.infer([shell(settings), shell(settings)])


CYCLE = {"ROOT_QUERY": {"a": {"__ref": "0"}}} | {
    str(n): {"all": [{"__ref": str(m)} for m in range(40)]} for n in range(40)
}
BROKEN = {
    "deep": "<script>var deep = " + "[" * 100_000 + "</script>",
    "deep and whole": '<script type="application/json">' + '{"a":' * 500 + "1" + "}" * 500 + "</script>",
    "cut off": '<script type="application/json">{"a": ["b", </script><script>var cut = {a: "b</script>',
    "cycle": json_script(CYCLE),
    "odd indexes": json_script([["Reactive", 1], {"a": 0, "b": 99, "c": [1], "d": {"e": -1}}]),
    "odd rows": '<script>self.__next_f.push([1, "1:Tffffff,x"]);self.__next_f.push([1, 2])</script>',
}


@pytest.mark.parametrize("script", BROKEN.values(), ids=BROKEN)
def test_broken_or_endless_data_costs_nothing_else(script):
    pages = [shell(script + f"<script>var lamps = {json.dumps(lamps(n))}</script>") for n in range(2)]
    assert cells(roadrunner.infer(pages), pages, "name", "price") == expected(0, 1)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("/buy?id=1&currency=EUR&region=eu", "/buy?id=1&currency=EUR&region=eu"),
        ("Takes a List<String> or a Map<K, V>", "Takes a List<String> or a Map<K, V>"),
        ("<p>One <b>bo</b>ld &amp; plain</p><p>caf&eacute;</p>", "One bold & plain café"),
        ("&lt;p&gt;Escaped twice&lt;/p&gt;", "Escaped twice"),
        ("5&nbspkg&nbsp;net", "5 kg net"),
        ("function f(x) explained", "function f(x) explained"),
        ("half \ud83d of\x00", "half ? of?"),
    ],
)
def test_strings_read_as_a_reader_sees_them(written, read):
    assert text_of_value(written) == read


LITERALS = {
    "{a: !0, b: !1, c: void 0, d: null, e: undefined, f: NaN}": {"a": True, "b": False} | dict.fromkeys("cdef"),
    "{a: [null, 'null', -.5, 1e-3,], /* c */ 7: `x`, // d\n}": {"a": [None, "null", "-0.5", "0.001"], "7": "x"},
    "{a: function(b) {return {c: '}'}}, d: (e) => e, f() {}, g: 'function f(x)'}": {"g": "function f(x)"},
    "{a: 'x' + 'y', b: 'x' + y, c: 2 * 3, d: parseInt('5'), e: 'it\\'s \\x41\\u{1F375}'.trim()}": {
        "a": "xy",
        "d": "5",
        "e": "it's A🍵",
    },
    "(function(a,b,c,d){c.k=a;d[0]=b;return {x:a,y:[b,c],z:d}}('A',null,{},Array(1)))": {
        "x": "A",
        "y": [None, {"k": "A"}],
        "z": [None],
    },
    "(function(a){return {x:a}})(5)": {"x": "5"},
}


@pytest.mark.parametrize(("source", "data"), LITERALS.items())
def test_javascript_gives_its_values_and_none_of_its_code(source, data):
    [found] = data_in(f"<script>window.state={source};</script>")["state"]
    assert found == dict.fromkeys(found) | data


def data_in(html):
    return embedded.embedded_data(parse(html, Parsing()).root)


def test_the_types_in_a_nuxt_payload():
    top = {"serverRendered": 1, "tags": 2, "none": 4, "zero": 6, "by": 8, "day": 9, "gone": -1}
    values = [top, True, ["Set", 3], "oak", ["EmptyRef", 5], "_", ["EmptyShallowRef", 7], "0", ["Map", 3, 1]]
    [found] = data_in(json_script([*values, ["Date", "2026-01-02"]]))["state"]
    assert list(found.values()) == [True, ["oak"], None, "0", {"oak": True}, "2026-01-02", None]


def test_next_refers_to_what_it_has_sent_before():
    props = {"items": [{"by": {"name": "Ash"}}, {"by": "$4:props:items:0:by"}, {"by": "$5:1"}], "more": "$@5"}
    stream = f"4:{json.dumps(['$', '$L1', None, props])}\n5:{json.dumps(['$undefined', {'name': '$$5'}])}\n"
    found = data_in(f"<script>self.__next_f.push({json.dumps([1, stream])})</script>")["__next_f"]
    assert found["items"] == [[{"by": {"name": name}} for name in ("Ash", "Ash", "$5")]]
    assert found["more"] == [[None, {"name": "$5"}]]


def as_products(items):
    return [
        {"@type": "Product", "@id": "#" + each["name"], "name": each["name"], "offers": {"price": each["price"]}}
        for each in items
    ]


def item_list(entries):
    return {"@type": "ItemList", "itemListElement": entries}


LINKED_LISTS = {
    "items": lambda things: item_list([{"@type": "ListItem", "item": each} for each in things]),
    "bare": lambda things: {"@type": "CollectionPage", "mainEntity": item_list(things)},
    "references": lambda things: {"@graph": [item_list([{"item": {"@id": t["@id"]}} for t in things]), *things]},
    "side by side": list,
}


@pytest.mark.parametrize("form", LINKED_LISTS.values(), ids=LINKED_LISTS)
def test_a_list_in_json_ld_gives_a_table(form):
    blocks = [json.dumps(form(as_products(lamps(number)))) for number in range(5)]
    pages = [shell(f'<script type="application/ld+json">{block}</script>') for block in blocks]
    assert rows(roadrunner.infer(pages[:3]), pages[3:]) == expected(3, 4)
