"""Invented sites about plants, each with markup and wording of its own, and a tiny text encoder for them."""

import csv
import re
from random import Random

COLUMNS = ["name", "grower", "height", "needs"]
COLOURS = ["Red", "Blue", "Pale", "Golden", "Winter", "Dwarf", "Wild", "Silver"]
PLANTS = ["Aster", "Fern", "Poppy", "Sage", "Thistle", "Willow", "Iris", "Clover"]
FIRST_NAMES, LAST_NAMES = ["Ada", "Ben", "Cleo", "Dov", "Eva", "Finn"], ["Byrne", "Okafor", "Lund", "Moreau", "Sato"]
NEEDS = ["full sun", "moist soil", "some shade", "little water", "a deep pot", "shelter from wind", "lime free soil"]
MENU = ["Home", "Shop", "About us", "Contact", "Seeds", "Tools", "Sign in", "Gift cards"]
FACTS = [
    "<tr><th>{}</th><td>{}</td></tr>",
    "<dt>{}</dt><dd>{}</dd>",
    "<p><b>{}:</b> <span>{}</span></p>",
    "<div><div>{}</div><div>{}</div></div>",
]


def plant(site, number):
    """A page, and what it says."""
    style, random = Random(site), Random(f"{site} {number}")

    def name():
        return f"{random.choice(COLOURS)} {random.choice(PLANTS)}"

    said = {
        "name": name(),
        "grower": f"{random.choice(FIRST_NAMES)} {random.choice(LAST_NAMES)}",
        "height": f"{random.randrange(10, 50)} cm",
        "spread": f"{random.randrange(50, 99)} cm",
        "needs": " | ".join(random.sample(NEEDS, random.randint(2, 4))),
    }
    labels = style.sample(["Height", "Spread"], 2)
    facts = "".join(FACTS[site % len(FACTS)].format(label, said[label.lower()]) for label in labels)
    holder, heading = ["table", "dl", "div", "section"][site % len(FACTS)], style.choice(["h2", "h3"])
    parts = [
        f'<p class="{style.choice(["byline", "credit", "meta"])}">Grown by {said["grower"]}</p>',
        f"<{holder}>{facts}</{holder}>",
        f"<{heading}>{style.choice(['Needs', 'Care'])}</{heading}><ul>"
        + "".join(f"<li>{need}</li>" for need in said["needs"].split(" | "))
        + "</ul>",
    ]
    style.shuffle(parts)
    menu = "".join(f'<li><a href="/{entry}">{entry}</a></li>' for entry in style.sample(MENU, 4))
    html = (
        f"<html><head><title>{said['name']} - Garden {site}</title></head><body><nav><ul>{menu}</ul></nav>"
        f'<main class="garden-{site}"><h1>{said["name"]}</h1>{"".join(parts)}</main>'
        f'<aside><h4>See also</h4><a href="/more">{name()}</a></aside><footer>Garden {site}</footer></body></html>'
    )
    return html, said


def write_sites(folder, sites, pages):
    """What each page says, by its path."""
    truth = {}
    for site in sites:
        (folder / f"site-{site}").mkdir()
        for number in range(pages):
            path = folder / f"site-{site}" / f"{number}.html"
            html, truth[path] = plant(site, number)
            path.write_text(html, "utf-8")
    return truth


def write_labels(path, header, rows):
    """Each row starts with its page's path."""
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["_source", *header], *([page.relative_to(path.parent), *c] for page, *c in rows)])
    return path


def write_encoder(folder):
    """It knows the gardens' words, and has learnt nothing."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    text = " ".join(plant(site, number)[0] for site in range(12) for number in range(9)) + " what is the yes no ? it"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(re.findall(r"[a-z]+|\S", text.lower())))]
    tokens += [f"##{digit}" for digit in range(10)]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(tokens), initializer_range=0.1, **sizes)).save_pretrained(folder)
    return folder
