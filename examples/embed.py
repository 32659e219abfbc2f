"""Embeds the matcher: learns a template from two pages, then widens it by a third."""

import roadrunner

pages = [
    "<h1>Trees</h1><ul><li><b>Alder</b> <span>20 m</span></li><li><b>Beech</b> <span>35 m</span></li></ul>",
    "<h1>Trees</h1><ul><li><b>Cedar</b> <span>40 m</span></li></ul>",
]
newer = "<h1>Trees</h1><ul><li><b>Damson</b> <span>6 m</span> <i>edible</i></li><li><b>Elm</b> <span>30 m</span></ul>"

wrapper = roadrunner.infer(pages)
print(wrapper.grammar)
print("accepts the newer page:", wrapper.accepts(newer))

wider = roadrunner.match(wrapper, newer)
print(wider.grammar)
print("accepts the newer page:", wider.accepts(newer))

for row in wider.rows([*pages, newer]):
    print(*list(row.values())[1:])
