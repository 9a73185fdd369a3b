"""The rules that make a formula: stating one, adding a step, instantiating, and induction.

Each returns a formula whose conditions are all that its proof knew.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.printing.namesakes import refuse_namesakes
from nbutils.proof.prover.attempts import allowing
from nbutils.proof.statements import definitions, refusals
from nbutils.proof.statements.conditions import (
    concluded,
    ensured,
    with_declarations,
    with_side_conditions,
)
from nbutils.proof.statements.consistency import refuse_inconsistency
from nbutils.proof.statements.constants import Widening
from nbutils.proof.statements.definedness import domain, domain_of, has_a_kink
from nbutils.proof.statements.dependence import overlooked
from nbutils.proof.statements.formula import Citation, Formula, Line, has_constant
from nbutils.proof.statements.letters import (
    for_every,
    free_in,
    indices_in,
    is_whole,
    new_index,
    parts_of,
    restricted,
    sides_of,
)
from nbutils.proof.statements.obligations import Proved, as_claim, follows
from nbutils.proof.statements.substitution import Substitution
from nbutils.proof.syntax import trees
from nbutils.proof.syntax.claims import Claim, Hypothesis, both_sides, outermost_first
from nbutils.proof.syntax.relations import WITH_A_CONSTANT
from nbutils.proof.syntax.terms import Term
from nbutils.proof.syntax.trees import Name
from nbutils.proof.verdicts import Verdict, judge


def stated(formula: Formula, kept: Sequence[Name] | None = None) -> Formula:
    """A formula that is not proved here, with the conditions under which it has a value.

    The declarations of the letters in `kept` are part of what it says. By default a theorem keeps
    them all, and a hypothesis keeps its signs and the bounds of what it is general in.
    """
    proved: Proved = {}
    formula = with_side_conditions(formula, _for_a_value(formula), proved)[0]
    if kept is not None or formula.is_result:
        return with_declarations(
            formula, proved, restricted(*formula.sides) if kept is None else kept
        )
    general = [letter for claim in formula.claims for letter in claim.general]
    kept = [s for s in restricted(*formula.sides) if s in general or not is_whole(s)]
    return with_declarations(formula, proved, kept, ensured(formula, proved))


def extended(chain: Formula, step: Line, cited: Sequence[Citation], name: str) -> Formula:
    """The chain with one more step, which is proved from `cited` or raises."""
    where, start = f"step {len(chain.steps) + 1} of {name}", chain.claims[0].lhs
    if len({chain.relation, step.relation} - {"equal"}) > 1:
        raise InputError(f"a step that is {step.relation} cannot follow the earlier steps")
    varying = chain.varying if step.relation in WITH_A_CONSTANT else ()
    for used, *_ in cited:
        if used.relation in WITH_A_CONSTANT and not set(varying) <= set(used.varying):
            raise InputError(f"the constant in {used.label} may depend on {varying[0]}")
    borrowed = (one for citation in cited for one in citation.origin.rests_on)
    formula = replace(
        chain,
        claims=(
            Line(start, chain.relation if step.relation == "equal" else step.relation, step.rhs),
        ),
        hypotheses=tuple(dict.fromkeys([*chain.hypotheses, *borrowed])),
        steps=(*chain.steps, step),
    )
    _refuse_misreading(formula, cited, where)

    proved: Proved = {}
    results = [citation.formula for citation in cited if citation.formula.is_result]
    passed = [*free_in(step.lhs), *(letter for used in results for letter in used.free)]
    wanted = [*_for_a_value(formula), *_inhabited(passed, free_in(start, step.rhs))]
    formula, known = with_side_conditions(formula, wanted, proved)
    refuse_inconsistency(formula, name)

    facts = _discharged(cited, known, proved, where)
    claim = Claim(step.lhs, step.rhs, step.relation, varying, (*formula.given, *facts))
    with allowing() as allowance:
        claim, verdict = _judged(claim, formula.side_conditions)
        if not verdict and any(map(has_constant, facts)):
            widening = Widening(claim, formula, facts, proved)
            if again := widening.retry():
                claim, verdict = _judged(again, formula.side_conditions)
            if verdict.status == "refuted" and (why := widening.doubt()):
                verdict = Verdict("undecided", explanation=why)
    if not verdict:
        raise refusals.of_a_step(where, claim, verdict, cited)
    proved[claim] = allowance.spent
    inherited = [s for used in results for s in used.declared if s not in used.claims[0].general]
    return concluded(formula, proved, inherited)


def instantiated(formula: Formula, values: Mapping[Any, Any]) -> tuple[Formula, Substitution]:
    """The formula with values for its letters, in its claims and in its conditions alike."""
    bound = [letter for condition in formula.conditions for letter in condition.general]
    change = Substitution(values, formula.sides, (*formula.varying, *bound), formula.declared)
    for letter in change.replaced:
        if (fixed := formula.fixing(letter)) is not None:
            how = "as it is written out" if fixed.standing == "proved" else "as it stands"
            raise InputError(
                f"{formula.label} is not known for every {letter}: it rests on {fixed.label}, "
                f"which speaks of {letter} {how}"
            )
    moved = {*change.replaced, *change.brought}
    claims = tuple(
        Line(change.tree(lhs), relation, change.tree(rhs), tuple(set_aside(general, moved)))
        for lhs, relation, rhs, general, *_ in formula.claims
    )
    given, side = (
        tuple(map(change.hypothesis, c)) for c in (formula.given, formula.side_conditions)
    )
    instance = replace(
        formula,
        claims=claims,
        varying=tuple(map(change.tree, formula.varying)),
        given=tuple(dict.fromkeys([*domain_of(change.owed), *change.owed, *given])),
        side_conditions=side,
        declared=tuple(set_aside(formula.declared, change.replaced)),
        steps=(),
    )
    change.refuse_stale_sizes(*instance.sides)
    return instance, change


def by_induction(claim: Formula, n: Name, least: sp.Expr, base: Formula, step: Formula) -> Formula:
    """`claim` for every `n`, from a chain for its least value and one from n to n + 1."""
    formula = replace(claim, hypotheses=tuple(dict.fromkeys([*base.hypotheses, *step.hypotheses])))
    general = claim.claims[0].general
    for letter in (n, *general):
        if (fixed := formula.fixing(letter)) is not None:
            raise InputError(
                f"{claim.label} needs {fixed.label} for every {letter}, and it is stated for one: "
                "state it with an index, or with for_every="
            )
    # The step is taken from every earlier length, and uses the claim at every index.
    earlier = new_index(f"{n.name}'", least, (Term(n) - 1).tree)
    wanted = [*_for_a_value(formula), *base.side_conditions]
    for condition in step.side_conditions:
        change = Substitution({n: earlier} if n in condition.free else {}, sides_of([condition]))
        wanted.append(change.hypothesis(condition))
    wanted = [for_every(c, _indices_but(n, c), general) for c in wanted]
    proved: Proved = {}
    formula = with_side_conditions(formula, wanted, proved)[0]
    _refuse_misreading(formula, (), claim.label)
    refuse_inconsistency(formula, claim.label)
    return concluded(formula, proved, [n, *base.declared, *step.declared])


def set_aside(letters: Iterable[Name], unwanted: Container[Name]) -> list[Name]:
    return [letter for letter in letters if letter not in unwanted]


def _judged(claim: Claim, side_conditions: tuple[Hypothesis, ...]) -> tuple[Claim, Verdict]:
    """The claim and its verdict. It is given the side conditions only if it needs them."""
    verdict = judge(claim)
    if verdict.status == "undecided" and side_conditions:
        claim = replace(claim, given=(*claim.given, *side_conditions))
        verdict = judge(claim) or verdict
    return claim, verdict


def _indices_but(n: Name, condition: Hypothesis) -> tuple[trees.Limit, ...]:
    return outermost_first([limit for limit in indices_in(*sides_of([condition])) if limit[0] != n])


def _refuse_misreading(formula: Formula, cited: Sequence[Citation], where: str) -> None:
    """Raise if two letters print alike, or if one is held still that a hypothesis moves."""
    hypotheses = (one for one in formula.hypotheses if one.standing != "theorem")
    named = [
        (side, (*claim.general, *(index for index, _, _ in indices_in(claim.lhs, claim.rhs))))
        for one in (*hypotheses, *(citation.formula for citation in cited))
        for claim in one.claims
        for side in (claim.lhs, claim.rhs)
    ]
    sides = both_sides([*formula.chain, *formula.given])
    refuse_namesakes(*dict.fromkeys(sides), *formula.varying, named=named)
    for problem in overlooked(formula):
        raise InputError(f"{where} {problem}")


def _for_a_value(formula: Formula) -> list[Hypothesis]:
    """The conditions under which the lines, the conditions and the hypotheses have values."""
    is_partial = any(one.side_conditions and not one.is_result for one in formula.hypotheses)
    if parts_of(sp.Derivative, *formula.everything):
        is_partial = is_partial or any(has_a_kink(fact.rhs) for fact in formula.premises)
    premises = formula.premises if is_partial else []
    functions = tuple(filter(definitions.defines_a_function, premises))
    return [
        *domain_of([*formula.given, *set_aside(premises, functions)], functions),
        *(condition for side in both_sides(formula.chain) for condition in domain(side, functions)),
    ]


def _inhabited(letters: Iterable[Name], kept: list[Name]) -> list[Hypothesis]:
    """What holds for each value of a letter holds without the letter only if it has a value."""
    spans = map(trees.span_of, set_aside(letters, kept))
    finite = (span for span in spans if span and not any(end.is_infinite for end in span))
    return [Hypothesis(high, ">=", low) for low, high in finite]


def _discharged(
    cited: Sequence[Citation], known: list[Hypothesis], proved: Proved, where: str
) -> dict[Hypothesis, Formula]:
    """Each fact with its statement, whose conditions are proved from `known` or from the others."""
    facts: dict[Formula, list[Hypothesis]] = {}
    waiting = sorted(dict.fromkeys(c.formula for c in cited), key=lambda used: bool(used.owed))
    while waiting:
        others = [*known, *(fact for found in facts.values() for fact in found)]
        for used in waiting:
            if found := _conclusions(used, others, proved):
                facts[used] = found
                waiting.remove(used)
                break
        else:
            unmet = next(c for c in waiting[0].owed if not follows(c, others, {}, inf))
            raise refusals.of_a_use(where, waiting[0].label, unmet, as_claim(unmet, others))
    return {fact: used for used, *_ in cited for fact in facts[used]}


def _conclusions(used: Formula, known: list[Hypothesis], proved: Proved) -> list[Hypothesis]:
    """Its facts, each for every value of a letter only if the conditions hold for every value."""
    found = []
    for fact in used.facts:
        everywhere = (for_every(condition, fact.limits, fact.general) for condition in used.owed)
        if all(follows(condition, known, proved, inf) for condition in everywhere):
            found.append(fact)
        elif all(follows(condition, known, proved, inf) for condition in used.owed):
            fixed = {letter for condition in used.owed for letter in condition.free}
            limits = tuple(limit for limit in fact.limits if limit[0] not in fixed)
            found.append(replace(fact, limits=limits, general=(*set_aside(fact.general, fixed),)))
        else:
            return []
    return found
