"""Stating what is taken as given: definitions, assumptions, choices, conditions and theorems."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.printing.namesakes import refuse_namesakes
from nbutils.proof.sense import refuse_senseless
from nbutils.proof.statements import book, definitions, records, refusals, rules
from nbutils.proof.statements.audit import audit
from nbutils.proof.statements.dependence import overlooked
from nbutils.proof.statements.formula import Formula, Line
from nbutils.proof.statements.letters import free_in, is_index, is_number
from nbutils.proof.statements.statement import Conditions, Sources, Statement, begun
from nbutils.proof.statements.upgrade import upgrade
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Claim, both_sides
from nbutils.proof.syntax.relations import OF_STEPS, WITH_A_CONSTANT
from nbutils.proof.syntax.terms import Operand, Term, expression, unwrap
from nbutils.proof.syntax.trees import Name
from nbutils.proof.verdicts import targets_of

#: A left side, an `Eq`, or a dict from left sides to right sides.
Equations: TypeAlias = Operand | sp.Eq | Mapping[Operand, Operand]
STANDINGS = ("proved", "definition", "assumption", "choice", "condition", "theorem")


def _stated(
    standing: str,
    title: str,
    lhs: Equations,
    rhs: Operand | None,
    label: str | None,
    relation: str = "equal",
    varying: Term | Sequence[Term] | None = None,
    for_every: object = (),
    recalled: bool = False,
    **options: Any,
) -> Statement:
    if relation not in OF_STEPS:
        raise InputError(f"relation is one of {', '.join(OF_STEPS)}, not {relation!r}")
    if isinstance(lhs, sp.Eq) and rhs is None:
        lhs, rhs = lhs.args
    pairs = list(lhs.items()) if isinstance(lhs, Mapping) and rhs is None else [(lhs, rhs)]
    if not pairs:
        raise InputError(f"{title} has no equation")
    equations = [(expression(left), expression(right)) for left, right in pairs]
    targets = targets_of(varying, relation, *equations[0])
    for equation in equations:
        trees.common_shape(*equation)
        refuse_senseless(Claim(*equation, relation, targets, ()))
    if standing == "definition" and not (
        relation == "equal" and definitions.are_definitions(equations)
    ):
        standing, for_every = "condition", _steps_of_recurrences(equations)
    asked = _letters_of(for_every, equations, relation)
    lines = []
    for left, right in equations:
        own = _general(standing, left) if relation == "equal" else []
        own += [letter for letter in asked if letter in free_in(left, right)]
        lines.append(Line(left, relation, right, general=tuple(dict.fromkeys(own))))
    formula = begun(standing, lines, label, title, targets, **options)
    refuse_namesakes(*both_sides([*lines, *formula.given]), *targets)
    for problem in overlooked(formula, formula.facts) if standing == "definition" else ():
        raise InputError(f"{formula.label} {problem}")
    formula = rules.stated(formula)
    if standing == "proved":  # it is only written out, so a result that uses it rests on it
        formula = replace(formula, hypotheses=(formula,))
    return _at_hand(Statement(formula, recalled=recalled))


def _steps_of_recurrences(equations: list[definitions.Equation]) -> list[Name]:
    """The whole numbers along which a name is given by its own other values."""
    names = ((definitions.name_and_arguments(lhs), rhs) for lhs, rhs in equations)
    arguments = (a for (name, own), rhs in names if name in free_in(rhs) for a in own)
    return [s for a in arguments for s in free_in(a)[-1:] if is_number(s) and s.is_integer]


def _general(standing: str, lhs: sp.Expr) -> list[Name]:
    """The arguments of the name on the left, for whose every value an equation is meant."""
    if standing == "proved":
        return []  # one that is written out does not say what it rests on
    outcomes = [node.variable for node in trees.walk(lhs) if isinstance(node, nodes.Event)]
    return [
        letter
        for letter in definitions.variables_of(lhs)
        if isinstance(letter, nodes.Sequence)
        or letter in outcomes
        or standing == "definition"
        or (standing == "choice" and not letter.is_integer)
    ]


def _letters_of(
    for_every: object, equations: list[definitions.Equation], relation: str
) -> list[Name]:
    listed = for_every if isinstance(for_every, tuple | list) else [for_every]
    found = [getattr(letter, "symbol", None) or unwrap(letter) for letter in listed]
    if found and relation in WITH_A_CONSTANT:
        raise InputError("for_every= cannot go with a constant: give the constant a name")
    for letter in found:
        is_plain = is_number(letter) or isinstance(letter, nodes.Sequence)
        if not is_plain or not any(letter in free_in(*equation) for equation in equations):
            raise InputError(
                f"for_every= takes symbols and sequences of the statement, not {letter}"
            )
    return [letter for letter in found if not is_index(letter)]


def define(
    title: str,
    lhs: Equations,
    rhs: Operand | None = None,
    *,
    label: str | None = None,
    source: Sources = (),
) -> Statement:
    """A name for something, for every value of the name's arguments.

    Several equations go in one dict, from left side to right side. What could be false, such as a
    total of one, is no definition, and is shown as a condition.
    """
    return _stated("definition", title, lhs, rhs, label=label, source=source)


def assume(
    title: str,
    lhs: Equations,
    rhs: Operand | None = None,
    *,
    label: str | None = None,
    source: Sources = (),
    relation: str = "equal",
    varying: Term | Sequence[Term] | None = None,
    for_every: object = (),
) -> Statement:
    """A claim about the world, which may be false. It holds for all values of `for_every`."""
    return _stated(
        "assumption", title, lhs, rhs, label, relation, varying, for_every, source=source
    )


def choose(
    title: str,
    lhs: Equations,
    rhs: Operand | None = None,
    *,
    label: str | None = None,
    source: Sources = (),
    relation: str = "equal",
    varying: Term | Sequence[Term] | None = None,
    for_every: object = (),
) -> Statement:
    """A modelling choice: how the model is to be built."""
    return _stated("choice", title, lhs, rhs, label, relation, varying, for_every, source=source)


def condition(
    title: str,
    lhs: Equations,
    rhs: Operand | None = None,
    *,
    label: str | None = None,
    source: Sources = (),
    relation: str = "equal",
    for_every: object = (),
) -> Statement:
    """What is required from here on: that the weights sum to one, or that a slope is zero."""
    return _stated("condition", title, lhs, rhs, label, relation, None, for_every, source=source)


def theorem(
    title: str,
    lhs: Equations,
    rhs: Operand | None = None,
    *,
    label: str | None = None,
    citation: str,
    relation: str = "equal",
    given: Conditions = (),
) -> Statement:
    """A textbook fact that is not algebra, for all values of its letters that meet `given`."""
    if not citation:
        raise InputError("a theorem needs a citation")
    return _stated("theorem", title, lhs, rhs, label, relation, citation=citation, given=given)


def recall(
    label: str,
    expression: Equations | None = None,
    rhs: Operand | None = None,
    *,
    standing: str = "proved",
    title: str = "",
    relation: str = "equal",
    varying: Term | Sequence[Term] | None = None,
) -> Statement:
    """A statement of an earlier chapter, read from the record that the chapter left.

    A statement from outside the book is written out: give `Eq(lhs, rhs)`, the two sides, or a dict
    of equations. Nothing is proved here: the lint compares either kind with its original.
    """
    if expression is None:
        return _at_hand(Statement(_from_its_record(label, title), recalled=True))
    if standing not in STANDINGS:
        raise InputError(f"standing is one of {', '.join(STANDINGS)}, not {standing!r}")
    return _stated(standing, title, expression, rhs, label, relation, varying, recalled=True)


def _from_its_record(label: str, title: str) -> Formula:
    record = book.find_record(label)
    if record is None:
        raise InputError(f"no chapter of the book shows a statement with the label {label!r}")
    formula = records.formula_in(upgrade(record))
    if formula is None:
        raise InputError(
            f"the record of {label!r} has only its printed form: refresh the chapter that shows "
            "it, or write the statement out"
        )
    if formula.standing == "proved" and not formula.steps and (fault := audit(formula).fault):
        raise InputError(f"the record of {label!r} has no proof, and is false as printed: {fault}")
    return replace(formula, steps=(), source=(), title=title or formula.title)


def _at_hand(statement: Statement) -> Statement:
    refusals.AT_HAND[statement.label] = statement.formula
    return statement
