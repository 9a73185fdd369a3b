"""A "∝" or a "+ const" holds at every value of what varies, with one and the same constant.

A formula's fact speaks of the present value, which is all that most steps need.
"""

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from nbutils.proof.numeric.search.rounds import search
from nbutils.proof.statements.consistency import total_over
from nbutils.proof.statements.definedness import domain_of
from nbutils.proof.statements.definitions import defines_a_function, stand_in, ties_down
from nbutils.proof.statements.dependence import movers_in
from nbutils.proof.statements.formula import Formula, has_constant
from nbutils.proof.statements.letters import bounds_in, is_index, is_number, parts_of
from nbutils.proof.statements.obligations import WORK_FOR_A_SIDE_CONDITION, Proved, effort, follows
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Claim, Hypothesis, both_sides
from nbutils.proof.syntax.notation import exp
from nbutils.proof.syntax.replacing import replaced
from nbutils.proof.syntax.terms import Term


class Widening:
    """The facts of a step that failed, each at as many values of what varies as it is known for."""

    def __init__(
        self, claim: Claim, formula: Formula, facts: dict[Hypothesis, Formula], proved: Proved
    ) -> None:
        self.claim, self.given, self.wide = claim, formula.given, {fact: fact for fact in facts}
        self.sources = {fact: used for fact, used in facts.items() if has_constant(fact)}
        self.far = [fact for fact in self.sources if _reads_elsewhere(claim, fact)]
        functions = tuple(filter(defines_a_function, formula.premises))
        for fact, used in self.sources.items():
            wide = _widened(used, fact)
            if all(follows(c, self.given, proved) for c in domain_of([wide], functions)):
                self.wide[fact] = wide

    def retry(self) -> Claim | None:
        """The claim under the wide facts, unless it would only lose its counterexample by that."""
        if all(fact == wide for fact, wide in self.wide.items()):
            return None
        again = replace(self.claim, given=(*self.given, *self.wide.values()))
        return again if self.far or effort(again, WORK_FOR_A_SIDE_CONDITION) is not None else None

    def doubt(self) -> str:
        """Why the claim's counterexample may break a fact at another value; empty if it cannot."""
        for fact, used in ((f, used) for f, used in self.sources.items() if used.rests_on):
            for mover in used.varying if fact in self.far else ():
                if not is_index(mover) and ties_down(self.wide[fact], mover):
                    return f"{used.label} is known here for only the present value of {mover}"
            exact = None if self.claim.varying else _normalised(self.claim, used)
            if exact is not None and search(exact.asked, thorough=True).counterexample is None:
                return f"a total of one fixes the constant of {used.label}: divide by that total"
        return ""


def _widened(formula: Formula, fact: Hypothesis) -> Hypothesis:
    """One of its facts at every value of what varies, unless its grounds speak of just one."""
    # A result with no hypothesis is true anyway; or it is written out, and they are not known.
    if not has_constant(fact) or formula.standing == "proved" and not formula.hypotheses:
        return fact
    grounds, bounds = (*formula.conditions, *wide_premises(formula)), bounds_in(*formula.everything)
    for mover in (v for v in formula.varying if not is_index(v) and v not in bounds):
        if not any(ties_down(ground, mover) for ground in grounds):
            fact = _for_every_value(fact, mover)
    return fact


def wide_premises(formula: Formula) -> list[Hypothesis]:
    """Its premises, each widened."""
    behind = (one for one in formula.hypotheses if one.standing != "theorem")
    return [_widened(one, fact) for one in behind for fact in one.facts]


def _for_every_value(fact: Hypothesis, mover: sp.Basic) -> Hypothesis:
    """The fact at each value of a letter or an entry, unless a slice hides that."""
    new = mover if is_number(mover) else stand_in(mover, len(fact.general))
    with suppress(ValueError):
        lhs, rhs = (replaced(side, {mover: new}) for side in (fact.lhs, fact.rhs))
        general = replace(fact, lhs=lhs, rhs=rhs, general=(*fact.general, trees.moved_by(new)))
        if ties_down(fact, mover) and not ties_down(general, mover):
            return general
    return fact


def _normalised(claim: Claim, formula: Formula) -> Claim | None:
    """The claim with each distribution that the formula gives written as a share of its total."""
    shares = {}
    for cell, relation, weight, *_ in formula.claims:
        if relation == "shifted" and isinstance(cell, sp.log):
            cell, weight = cell.args[0], exp(weight).tree
        events = cell.events if isinstance(cell, nodes.Probability) else ()
        if events and {event.value for event in events} <= {*formula.varying}:
            shares[cell] = (Term(weight) / total_over(events, weight)).tree
    with suppress(ValueError):
        lhs, rhs = (replaced(side, shares) for side in (claim.lhs, claim.rhs))
        given = tuple(fact for fact in claim.given if not has_constant(fact))
        if (lhs, rhs) != (claim.lhs, claim.rhs):
            return replace(claim, lhs=lhs, rhs=rhs, given=given)
    return None


def _reads_elsewhere(claim: Claim, fact: Hypothesis) -> bool:
    """Whether the fact at other values of what varies may bear on the claim.

    It cannot if it gives a name that nothing else speaks of, and the claim has that name at the
    present value alone, with no new slope or total.
    """
    name, sides = trees.defined_by(fact.lhs), both_sides([claim])
    new = set(movers_in(*sides)).difference(movers_in(fact.lhs, fact.rhs))
    if any(not by.is_integer or getattr(by, "role", "") == "variable" for by, _ in new):
        return True
    others = (other for other in claim.given if other != fact)
    uses = [use for use in parts_of(sp.Expr, *sides) if use.args and use != name]
    uses += parts_of(sp.Expr, fact.rhs, *both_sides(others))
    return name is None or trees.form_of(name) in map(trees.form_of, uses)
