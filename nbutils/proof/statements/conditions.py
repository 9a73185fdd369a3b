"""A formula's list of conditions: all that its proof knew, less what follows from the rest."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import sympy as sp

from nbutils.proof.statements import definitions
from nbutils.proof.statements.definedness import domain_of
from nbutils.proof.statements.formula import Formula
from nbutils.proof.statements.letters import (
    bounds_in,
    can_be_bare,
    free_in,
    is_read_alike,
    is_whole,
    restricted,
    sides_of,
    sign_of,
    sizes_in,
)
from nbutils.proof.statements.obligations import Proved, follows, needed
from nbutils.proof.syntax.claims import Hypothesis
from nbutils.proof.syntax.trees import Name

WORK_TO_DROP_A_CONDITION = 8_000


def with_side_conditions(
    formula: Formula, wanted: Iterable[Hypothesis], proved: Proved
) -> tuple[Formula, list[Hypothesis]]:
    """The formula with each wanted condition proved or listed; and all that is then known."""
    wanted = dict.fromkeys([*formula.side_conditions, *wanted])
    unproved = [c for c in wanted if not follows(c, formula.given, proved)]
    listed, nonzero = list(unproved), [c for c in wanted if c.op == "!=" and c not in unproved]
    for condition in reversed(unproved):
        others = [*formula.given, *(other for other in listed if other != condition)]
        # A hypothesis that needs the condition for its own value is no proof of it.
        premises = [fact for fact in formula.premises if condition not in domain_of([fact])]
        grounds = ([*others, *more] for more in (nonzero, premises))
        if any(follows(condition, known, proved, WORK_TO_DROP_A_CONDITION) for known in grounds):
            listed.remove(condition)
    return replace(formula, side_conditions=tuple(listed)), [*formula.given, *unproved]


def with_declarations(
    formula: Formula, proved: Proved, kept: Sequence[Name], granted: Collection[Name] = ()
) -> Formula:
    """The formula with each declaration listed that is `kept`, or without which a proof fails."""
    facts = list(dict.fromkeys(fact for claim in proved for fact in claim.given))
    behind = sides_of(facts)
    free = {*sizes_in(*behind), *(letter for fact in facts for letter in fact.free)}
    visible = {*free_in(*formula.shown), *sizes_in(*formula.shown)}
    places = dict.fromkeys(restricted(*formula.shown), formula.shown)
    places |= {letter: behind for letter in restricted(*behind) if letter in free - visible}
    letters = [letter for letter in dict.fromkeys([*places, *kept]) if letter not in granted]
    doubtful = [s for s in letters if s not in kept and can_be_bare(s, places[s])]
    spare = set(doubtful) - set(needed(proved, doubtful))
    return replace(formula, declared=tuple(letter for letter in letters if letter not in spare))


def ensured(formula: Formula, proved: Proved) -> list[Name]:
    """The names that the formula makes something of their declared sign, wherever it reads them."""
    equations = [(claim.lhs, claim.rhs) for claim in formula.claims if claim.relation == "equal"]
    names = []
    for lhs, rhs in () if definitions.circle(equations) else equations:
        name = definitions.name_and_arguments(lhs)[0]
        if definitions.is_definition(lhs, rhs) and (sign := sign_of(name)) and not is_whole(name):
            has_its_sign = Hypothesis(rhs, sign, sp.S.Zero)
            if is_read_alike(name, *formula.sides) and follows(has_its_sign, (), proved):
                names.append(name)
    return names


def concluded(formula: Formula, proved: Proved, inherited: list[Name]) -> Formula:
    """A proved formula with the declarations that it needs, for every value that it allows."""
    kept = [*formula.declared, *inherited]
    used = restricted(*sides_of(fact for claim in proved for fact in claim.given))
    visible = {*free_in(*formula.shown), *sizes_in(*formula.shown)}
    # A letter that neither the page nor a hypothesis mentions may take any value that suits.
    granted = {*kept, *used} - visible - {s for fact in formula.premises for s in fact.free}
    for one in (one for one in formula.hypotheses if not one.is_result):
        own = [s for s in restricted(*one.sides) if any(s in fact.free for fact in one.facts)]
        by_its_formula = (s for s in own if s not in one.declared and not is_whole(s))
        granted |= {s for s in by_its_formula if is_read_alike(s, *formula.everything)}
        if one.standing != "definition":
            granted |= {s for s in own if s in one.declared and s not in visible}
    formula = with_declarations(formula, proved, kept, granted)
    return replace(formula, claims=(formula.claims[0]._replace(general=_general(formula)),))


def _general(formula: Formula) -> tuple[Name, ...]:
    """The arguments of the name on the left that nothing fixes."""
    fixed = bounds_in(*formula.sides)
    return tuple(
        letter
        for letter in definitions.variables_of(formula.claims[0].lhs)
        if formula.relation == "equal" and letter not in fixed and formula.fixing(letter) is None
        if not any(fact.pins(letter) for fact in formula.given)
    )
