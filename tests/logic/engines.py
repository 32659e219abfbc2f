"""Runs a program with clingo and with the package's own evaluator."""

import clingo

import roadrunner


def by_clingo(program, facts):
    """The shown atoms. Grounding alone must settle them, and clingo must have nothing to say."""
    control = clingo.Control(["0"], logger=lambda _, message: messages.append(message))
    messages = []
    control.add("base", [], program + facts)
    control.ground([("base", [])])
    assert not messages
    assert all(atom.is_fact for atom in control.symbolic_atoms)
    with control.solve(yield_=True) as models:
        [atoms] = [model.symbols(shown=True) for model in models]
    return {(atom.name, atom.arguments[0].number) for atom in atoms}


def by_us(program, page, wrapper=None):
    return {(found["predicate"], found["node"]) for found in roadrunner.query(program, page, wrapper=wrapper)}


def texts(program, page, wrapper=None):
    selected = {}
    for found in roadrunner.query(program, page, wrapper=wrapper):
        selected.setdefault(found["predicate"], []).append(found["text"])
    return selected
