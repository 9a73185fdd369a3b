"""A second reader, who has only the record: is the statement true as printed?

It takes every declaration off the letters but those that are listed, draws values that meet the
conditions and the hypotheses, and evaluates every line. It reads a hypothesis as a step does,
and knows nothing of the proof.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from nbutils.proof.explanations import why_refuted
from nbutils.proof.numeric.search.rounds import search, search_edges
from nbutils.proof.printing.plain import plain_text
from nbutils.proof.statements.constants import wide_premises
from nbutils.proof.statements.formula import Formula
from nbutils.proof.statements.letters import bare, can_be_bare, is_number, parts_of, restricted
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Claim, Hypothesis, both_sides
from nbutils.proof.syntax.notation import Eq, Sum, indicator
from nbutils.proof.syntax.relations import WITH_A_CONSTANT
from nbutils.proof.syntax.terms import Term


class Report(NamedTuple):
    """What is wrong, if anything, and at how many points the claim was seen to hold."""

    fault: str
    points: int


def audit(formula: Formula) -> Report:
    """Try the formula at zeros, at equal letters, at the least sizes and at the ends of ranges."""
    report = _audit(formula, formula.premises)
    if report.fault and (wide := wide_premises(formula)) != formula.premises:
        return _audit(formula, wide)  # not at first, since it is harder to find values for
    return report


def _audit(formula: Formula, premises: list[Hypothesis]) -> Report:
    sides = formula.everything
    hypotheses = (one for one in formula.hypotheses if one.standing != "theorem")
    listed = {letter for one in (formula, *hypotheses) for letter in one.declared}
    unlisted = [s for s in restricted(*sides) if s not in listed and can_be_bare(s, sides)]
    # A cited theorem is true by itself, unless it tells what a function of the formula is.
    functions = set(parts_of(nodes.Head, *sides))
    theorems = [one for one in formula.hypotheses if one.standing == "theorem"]
    telling = [one for one in theorems if functions.intersection(parts_of(nodes.Head, *one.sides))]
    if any(one.conditions for one in telling):
        return Report("", 0)
    told = (
        replace(f, general=(*f.general, *(s for s in f.free if is_number(s) and not s.is_integer)))
        for one in telling
        for f in one.facts
    )
    given = (*bare((*formula.conditions, *premises), unlisted), *told)

    def tried(lhs: sp.Expr, relation: str, rhs: sp.Expr, fault: str) -> Report:
        varying = formula.varying if relation in WITH_A_CONSTANT else ()
        lhs, rhs, varying = bare((lhs, rhs, varying), unlisted)
        found = search_edges(claim := Claim(lhs, rhs, relation, varying, given).asked)
        if not found.points and found.counterexample is None:
            found = search(claim, thorough=False)  # which tries harder to meet the hypotheses
        where = found.counterexample
        return Report("" if where is None else f"{fault}: {why_refuted(where)}", found.points)

    lines = both_sides(formula.chain)
    counts = {count: line for line in reversed(lines) for count in _undefined_parts(line)}
    for count, line in counts.items():
        if (report := tried(count, "equal", sp.S.Zero, f"{plain_text(line)} has no value")).fault:
            return report
    return tried(*formula.claims[0][:3], "its two sides do not compare as it says")


def _undefined_parts(tree: sp.Basic) -> Iterator[sp.Expr]:
    """Counts of the zero denominators, and of the logs and roots of what has none."""
    if isinstance(tree, sp.Integral | sp.Limit | nodes.SequenceIntegral):
        return
    inner = (count for part in tree.args for count in _undefined_parts(part))
    if isinstance(tree, sp.Sum | sp.Product | nodes.Each | nodes.SequenceSum):
        body, *bounds = tree.args
        limits = [Term(k) if isinstance(k, nodes.Each) else k for k in reversed(bounds)]
        inner = (Sum(count, *limits).tree for count in _undefined_parts(body))
    yield from inner
    if isinstance(tree, sp.log):
        yield _count(Term(tree.args[0]) <= 0)
    elif tree.is_Pow and tree.exp.is_Rational and tree.exp < 0:
        yield _count(Eq(tree.base, 0))
    if tree.is_Pow and tree.exp.is_Rational and not tree.exp.is_Integer:
        yield _count(Term(tree.base) < 0)


def _count(relation: sp.Basic) -> sp.Expr:
    """In how many entries the relation holds."""
    count = indicator(relation)
    for axis, span in enumerate(trees.shape_of(relation)):
        entry = sp.Symbol(f"entry {axis}", integer=True)
        count = Sum(count[entry], (entry, *span))
    return count.tree
