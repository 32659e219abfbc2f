"""Tiny models learn from some invented sites, and are tried on others."""

import json
import pickle
import shutil
from pathlib import Path
from unittest import mock

import pytest

pytest.importorskip("torch", reason="needs the extra `learn`")
pytest.importorskip("transformers", reason="needs the extra `learn`")

import torch
from command import run
from gardens import COLUMNS, plant, write_encoder, write_labels, write_sites

import roadrunner
from roadrunner import RoadrunnerError, RoadrunnerWarning, learn
from roadrunner.learn import tree_encoder


@pytest.fixture(scope="module", autouse=True)
def _quick_learning():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    # The rates are meant for an encoder that already knows the language.
    with mock.patch.multiple(tree_encoder, _OLD_RATE=0.004, _NEW_RATE=0.004):
        yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("gardens")


@pytest.fixture(scope="module")
def seen(folder):
    return write_sites(folder, range(12), 3)


@pytest.fixture(scope="module")
def unseen(folder):
    return write_sites(folder, range(20, 32), 1)


@pytest.fixture(scope="module")
def encoder(folder):
    return write_encoder(folder / "encoder")


@pytest.fixture(scope="module")
def labels(folder, seen):
    return write_labels(folder / "labels.csv", COLUMNS, [(page, *map(own.get, COLUMNS)) for page, own in seen.items()])


def trained(labels, name, *options):
    done = run("train", labels, "-o", labels.parent / name, *options)
    assert done.status == 0, done.err
    assert "100%, loss" in done.err
    return labels.parent / name


@pytest.fixture(scope="module")
def freedom(labels):
    return trained(labels, "freedom", "--method", "freedom", "--epochs", 10)


@pytest.fixture(scope="module")
def dom_lm(labels, encoder, folder):
    return trained(labels, "dom-lm", "--encoder", encoder, "--epochs", 20, "--unlabelled", folder / "site-0")


@pytest.mark.parametrize("method", ["freedom", "dom_lm"])
def test_a_model_reads_single_pages_of_new_sites(method, unseen, request):
    done = run("extract", request.getfixturevalue(method), *unseen)
    assert done.status == 0
    assert [Path(row["_source"]) for row in done.rows] == list(unseen)
    for name in COLUMNS:
        assert sum(row[name] == unseen[Path(row["_source"])][name] for row in done.rows) >= 10, name


def test_pre_training_lowers_its_loss(labels, encoder):
    def loss_after(steps):
        lines = []
        learn.train(labels, encoder=encoder, pretraining_steps=steps, epochs=1, progress=lines.append)
        return float(next(line for line in lines if line.startswith("pre-training: 100%")).split()[-1])

    assert loss_after(60) < 0.8 * loss_after(1)


def test_pairs_are_found_under_labels_of_the_page(folder, seen, unseen, encoder):
    def pairs(truth):
        return [(page, label, own[label.lower()]) for page, own in truth.items() for label in ("Height", "Spread")]

    labels = write_labels(folder / "pairs.csv", ["label", "value"], pairs(seen))
    model = trained(labels, "pairs", "--encoder", encoder, "--epochs", 30, "--pretraining-steps", 0)
    found = {
        (Path(row["_source"]), row["label"], row["value"]) for row in run("extract", model, *unseen, "--pairs").rows
    }
    assert len(found ^ set(pairs(unseen))) <= 4
    assert "--pairs" in run("extract", model, *unseen).err


def test_questions_are_answered_with_a_part_of_the_page_or_not_at_all(folder, seen, unseen, encoder):
    def answers(truth):
        return [
            (page, question, answer)
            for page, own in truth.items()
            for question, answer in {
                "Name?": own["name"],
                "Grown by?": own["grower"],
                "Garden?": "yes",
                "Tools?": "",
            }.items()
        ]

    labels = write_labels(folder / "questions.csv", ["question", "answer"], answers(seen))
    model = trained(labels, "questions", "--encoder", encoder, "--epochs", 12, "--pretraining-steps", 0)
    done = run("ask", model, *unseen, "-q", "Name?", "-q", "Grown by?", "-q", "Garden?", "-q", "Tools?")
    assert (
        len({(Path(row["_source"]), row["question"], row["answer"]) for row in done.rows} & set(answers(unseen))) >= 44
    )
    page = next(iter(unseen))
    assert list(learn.load(model).ask([page], ["Name?"])) == done.rows[:1]


def test_a_model_names_the_fields_of_a_plain_wrapper(freedom, tmp_path):
    truth = write_sites(tmp_path, [41], 8)
    done = run("infer", *list(truth)[:6], "--like", freedom, "-o", tmp_path / "wrapper.json")
    assert done.status == 0, done.err
    rows = run("extract", tmp_path / "wrapper.json", *truth).rows
    assert rows == [{"_source": str(page)} | {name: own[name] for name in COLUMNS} for page, own in truth.items()]
    assert roadrunner.infer(list(truth), like=learn.load(freedom), want=["height"]).columns() == ["height"]


def test_the_usual_outputs_and_statuses(freedom, tmp_path):
    html, said = plant(40, 0)
    (tmp_path / "plant.html").write_text(html)
    (tmp_path / "blank.html").write_text("<html><body></body></html>")
    done = run("extract", freedom, tmp_path, "--format", "jsonl", "--fields", "needs,name", "--list-separator", ";")
    assert done.status == 3
    assert "blank.html: the model is sure of no value" in done.err
    assert list(json.loads(done.out).values())[1:] == [said["needs"].replace(" | ", ";"), said["name"]]
    assert run("extract", freedom, tmp_path, "--strict").status == 1
    assert (
        run("extract", freedom, tmp_path / "plant.html", "-o", tmp_path / "plants.sqlite", "--key", "name").status == 0
    )
    assert "has no column 'price'" in run("extract", freedom, tmp_path, "--fields", "price").err
    assert "without --pairs" in run("extract", freedom, tmp_path, "--pairs").err
    assert "whole folder" in run("extract", freedom / "model.json", tmp_path).err
    assert "leave out --typed" in run("extract", freedom, tmp_path, "--typed").err
    assert "is also an input" in run("extract", freedom, tmp_path, "-o", freedom / "model.json").err


@pytest.mark.parametrize("method", ["freedom", "dom-lm"])
def test_the_seed_settles_the_model(method, folder, seen, encoder, tmp_path):
    labels = write_labels(folder / "few.csv", ["name"], [(page, own["name"]) for page, own in list(seen.items())[:9:3]])
    options = {"method": method, "epochs": 1, "progress": None} | ({"encoder": encoder} if method == "dom-lm" else {})
    weights = []
    for seed in 1, 1, 2:
        learn.train(labels, seed=seed, **options).save(tmp_path)
        weights.append((tmp_path / "model.safetensors").read_bytes())
    assert weights[0] == weights[1] != weights[2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "model.safetensors"]


def test_a_model_can_be_sent_to_another_process(dom_lm, unseen):
    model = learn.load(dom_lm)
    assert list(pickle.loads(pickle.dumps(model)).rows(list(unseen))) == list(model.rows(list(unseen)))


def test_labels_may_have_links_and_name_pages_from_the_working_folder(folder, seen, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)
    rows = [f"{page.relative_to(folder)},https://garden.example/more,{own['name']}" for page, own in seen.items()]
    (tmp_path / "labels.csv").write_text("\n".join(["_source,url,name", *rows[:9:3]]))
    done = run("train", tmp_path / "labels.csv", "--method", "freedom", "--epochs", 1, "-o", tmp_path / "model")
    assert done.status == 0
    assert "the model will have no url" in done.err
    assert learn.load(tmp_path / "model").columns() == ["name"]


def test_labels_and_pages_that_are_not_found_are_reported(folder, seen):
    (one, first), (other, second) = list(seen.items())[:2]
    labels = folder / "spreadsheet.csv"
    rows = [f"{one};{first['name']};{first['height']}", f"{other};{second['name']};Zebra", "gone.html;a;b"]
    labels.write_text("\r\n".join(["_source;name;height", *rows]), "utf-8-sig")
    done = run("train", labels, "--method", "freedom", "--epochs", 1, "-o", folder / "sparse")
    assert done.status == 3
    assert "height: 1 of 2 labels are not on their page" in done.err
    assert "left out gone.html" in done.err
    assert "fewer than 3 sites" in done.err and "pair network" not in done.err
    with pytest.warns(RoadrunnerWarning) as said:
        learn.train(labels, method="freedom", epochs=1, progress=None)
    assert len(said) == 3


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "holds no labels"),
        ("page,name\nsite-0/0.html,x", [], "holds no labels"),
        ("_source,a,a\nsite-0/0.html,x,y", [], "stands twice"),
        ("_source,a\nsite-0/0.html,x,y", [], "more cells than the header"),
        ("_source,a\nsite-0/0.html,x\nsite-0/0.html,y", [], "several rows"),
        ("_source,a\nelsewhere.html,x", [], "relative to that file"),
        ("_source,a\nsite-0/0.html,Zebra", [], "no label is in the text"),
        ("_source,a\nsite-0/0.html,\udcff", [], "not CSV in UTF-8"),
        ("_source,label,value\nsite-0/0.html,x,y", ["--method", "freedom"], "only fixed columns"),
        ("_source,a\nsite-0/0.html,x", ["--method", "freedom", "--encoder", "x"], "has no encoder"),
        ("_source,a\nsite-0/0.html,Height", ["--encoder", Path(__file__).parent], "cannot load the encoder"),
    ],
)
def test_bad_labels_get_an_error_and_no_model(text, options, message, folder, seen, tmp_path):
    (folder / "bad.csv").write_text(text, errors="surrogateescape")
    done = run("train", folder / "bad.csv", "-o", tmp_path / "model", *options)
    assert done.status == 1
    assert message in done.err
    assert not (tmp_path / "model").exists()


def test_a_model_does_not_replace_an_encoder(labels, encoder):
    assert "holds files that a model would replace" in run("train", labels, "-o", encoder).err


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("model.json", b'"version": 1', b'"version": 2', "upgrade"),
        ("model.json", b'"FreeDom"', b'"os.system"', "damaged"),
        ("model.json", b"{", b"", "damaged"),
        ("model.json", b"roadrunner model", b"other", "is no model"),
        ("model.safetensors", b"F32", b"I32", "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(name, old, new, message, freedom, tmp_path):
    file = shutil.copytree(freedom, tmp_path / "model") / name
    file.write_bytes(file.read_bytes().replace(old, new, 1))
    with pytest.raises(RoadrunnerError, match=message):
        learn.load(file.parent)
