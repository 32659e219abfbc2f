"""Programs and automata that users write."""

import json

import pytest
from command import run
from engines import by_clingo, by_us

import roadrunner
from roadrunner.logic.datalog import Program
from roadrunner.logic.nodes import Facts
from roadrunner.page.parser import Parsing, parse

# Browsers do not let an `a` hold another, so the paper's outermost one is the body.
TREE = "<a>1</a><c><a>2</a></c><b><a>3</a><c><a>4</a></c><a>5</a></b>"
PROGRAM = """
select(X) :- label_a(X), b_is_father(X).
b_is_father(X) :- firstchild(Y,X), label_b(Y).
b_is_father(X) :- b_is_father(Y), nextsibling(Y,X).
#show select/1.
"""
AUTOMATON = """
start visit
visit label_b: down scan else stay leave
visit: stay enter
scan label_a: stay found
scan: stay onward
found marks select
found: stay onward
onward: right scan else up enter
enter: down visit else stay leave
leave: right visit else up leave
"""


@pytest.mark.parametrize("text", [PROGRAM, AUTOMATON], ids=["program", "automaton"])
def test_every_a_whose_parent_is_a_b(text, tmp_path):
    (tmp_path / "own.txt").write_text(text, "utf-8-sig")
    (tmp_path / "page.html").write_text(TREE)
    found = list(map(json.loads, run("query", tmp_path / "own.txt", tmp_path / "page.html").out.splitlines()))
    assert [(each["predicate"], each["tag"], each["text"]) for each in found] == [("select", "a", n) for n in "35"]
    assert found == roadrunner.query(text, TREE)


@pytest.mark.parametrize(
    "clauses",
    [
        "p(X) :- label_a(X), label_b(Y).",
        "p(X) :- label_a(X), label_table(Y).  p(X) :- leaf(X), firstsibling(X), lastsibling(X).",
        "q :- label_b(Y), firstchild(Y,Z), label_a(Z).  r :- q.  p(X) :- r, label_c(X).",
        "p(X) :- firstchild(Y,X), nextsibling(Z,Y), label_a(Z).",
        "p(X) :- nextsibling(X,Y), nextsibling(Y,Z), label_a(Z), firstchild(_,X), firstchild(X,_).",
        "p(X) :- nextsibling(X,Y), nextsibling(Y,X).  p(X) :- firstchild(X,X).  p(X) :- root(X).",
        "yes.  %* p(X) :- leaf(X). *%  p(X) :- yes, not_label_a(X), not_string(X).  % p(X) :- leaf(X).",
    ],
)
def test_the_evaluator_agrees_with_clingo(clauses):
    program = clauses + "\n#show p/1.\n"
    facts = Facts(parse(TREE, Parsing()).root).printed(Program(program).labels, ())
    assert by_us(program, TREE) == by_clingo(program, facts) != set()


@pytest.mark.parametrize(
    ("clause", "fault"),
    [
        ("child(X,Y) :- firstchild(X,Y).", "not monadic"),
        ("firstchild(X,Y) :- nextsibling(X,Y).", "not monadic"),
        ('p(X) :- text(X,"Tea").', "not monadic"),
        ('p(X) :- text(X,"Tea. (100%)").', "not monadic"),
        ("p(X) :- leaf(X), not label_a(X).", "Horn clauses"),
        ("p(X) :- leaf(Y).", "must stand in its body"),
        ("p(X) :- lable_a(X).", "lable_a/1 is no label"),
        ("p(3).", "variable"),
        ("p(X) :- firstchild(X).", "two arguments"),
        ("p(X) :- leaf(X)", "full stop"),
    ],
)
def test_a_refusal_names_the_clause(clause, fault):
    with pytest.raises(roadrunner.RoadrunnerError, match=fault) as caught:
        roadrunner.query("fine(X) :- root(X).\n" + clause, TREE)
    assert clause.rstrip(".") in str(caught.value)


def test_a_page_in_place_of_the_program():
    with pytest.raises(roadrunner.RoadrunnerError, match="give the program first"):
        roadrunner.query(TREE, TREE)


def test_a_bad_line_of_an_automaton_is_named():
    with pytest.raises(roadrunner.RoadrunnerError, match="go: left go"):
        roadrunner.query("start go\ngo: left go", TREE)


def test_an_automaton_that_goes_round_stops():
    assert by_us("start a\na marks seen\na: down b\nb: up a", TREE) == {("seen", 0)}
