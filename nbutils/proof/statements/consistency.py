"""All that a chain rests on must be able to hold together, or it would prove anything."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import combinations, permutations
from typing import Any

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.errors import ContradictionError
from nbutils.proof.numeric.search.rounds import search_edges
from nbutils.proof.printing.plain import plain_text
from nbutils.proof.prover.attempts import allowing
from nbutils.proof.prover.decide import contradiction, prove
from nbutils.proof.statements import definitions
from nbutils.proof.statements.definedness import has_a_kink
from nbutils.proof.statements.formula import Formula, has_constant
from nbutils.proof.statements.letters import free_in, is_number, is_whole, parts_of
from nbutils.proof.statements.obligations import as_claim, effort, follows, is_evident
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Claim, Hypothesis, both_sides
from nbutils.proof.syntax.notation import Derivative, Integral, Sum, exp, indicator
from nbutils.proof.syntax.replacing import replaced
from nbutils.proof.syntax.symbols import positive
from nbutils.proof.syntax.terms import Term, event_of

WORK_FOR_EACH_FACT = 1_000


def refuse_inconsistency(formula: Formula, name: str) -> None:
    """Raise if the formula's conditions and hypotheses can be shown to contradict each other."""
    _refuse_rival_definitions(formula, name)
    facts = list(dict.fromkeys([*formula.conditions, *formula.premises]))
    _refuse_other_totals(facts, name)
    for condition in formula.side_conditions:
        if not condition.free and _is_refuted(condition) or culprit_among([condition], least=1):
            raise ContradictionError(f"a line of {name} has no value: it would need {condition}")
    if culprit_among(facts) is None:
        return
    if (culprit := culprit_among([*formula.given, *formula.premises], least=1)) is None:
        needs = " and ".join(map(str, formula.side_conditions))
        raise ContradictionError(f"a line of {name} has no value: it would need {needs}")
    raise ContradictionError(
        f"the steps of {name} rest on contradictory hypotheses: {culprit} cannot hold "
        "together with the others"
    )


def _refuse_rival_definitions(formula: Formula, name: str) -> None:
    """Definitions that are each harmless can together say something, and even something false."""
    stated = (one for one in formula.hypotheses if one.standing == "definition")
    labels = {fact: one.label for one in stated for fact in one.facts}
    if names := definitions.circle((fact.lhs, fact.rhs) for fact in labels):
        path = " by ".join(map(str, reversed(names)))
        raise ContradictionError(f"the definitions of {name} go in a circle: {path}")
    for first, second in combinations(labels, 2):
        defined, other = (definitions.name_and_arguments(f.lhs)[0] for f in (first, second))
        if defined == other and not _agree(first, second):
            raise ContradictionError(
                f"{name} rests on two definitions of {other}: {labels[first]} and {labels[second]}"
            )


def _agree(first: Hypothesis, second: Hypothesis) -> bool:
    """Whether two definitions say the same, or speak of ranges that do not meet."""
    arguments = (definitions.name_and_arguments(fact.lhs)[1] for fact in (first, second))
    for pair in zip(*arguments, strict=False):
        for early, late in permutations(filter(None, map(trees.span_of, pair)), 2):
            is_finite = not (late[0].is_infinite or early[1].is_infinite)
            if is_finite and is_evident(late[0], ">", early[1]):
                return True
    pairs = ((first, second), (second, first))
    return any(effort(Claim(a.lhs, a.rhs, "equal", (), (b,))) is not None for a, b in pairs)


def culprit_among(facts: Sequence[Hypothesis], least: int = 2) -> Hypothesis | None:
    """A fact that the others contradict. Each two that share a letter are tried, and then all."""
    pairs = (pair for pair in combinations(facts, 2) if pair[0].free & pair[1].free)
    found = (_contradiction(frozenset(group)) for group in (*pairs, facts) if len(group) >= least)
    return next(filter(None, found), None)


@lru_cache(maxsize=1024)
def _contradiction(facts: frozenset[Hypothesis]) -> Hypothesis | None:
    with allowing(WORK_FOR_EACH_FACT * len(facts)):
        return contradiction(tuple(sorted(facts, key=str)))


def _refuse_other_totals(facts: list[Hypothesis], name: str) -> None:
    """Each formula for a distribution owes a total of one."""
    formulas = list(_formulas(facts))
    refusal = f"{name} rests on a distribution whose total is not one"
    for total in _totals(formulas):
        if _cannot_hold(total, _related(total, facts)):
            raise ContradictionError(f"{refusal}: {total} is false")
    for density in formulas:
        if _diverges(density, _related(density, facts)):
            raise ContradictionError(f"{refusal}: the integral of {density} diverges")


def _outcomes(fact: Hypothesis) -> list[nodes.Event]:
    """The events of the first probability in an equation or an inequality."""
    found = parts_of(nodes.Probability, fact.lhs, fact.rhs) if fact.op != "!=" else []
    return list(found[0].events) if found and not has_constant(fact) else []


def _formulas(facts: list[Hypothesis]) -> Iterator[Hypothesis]:
    """The facts about distributions, with the probability on the left, and out of its log."""
    for fact in filter(_outcomes, facts):
        if fact.op == "==" and not parts_of(nodes.Probability, fact.lhs):
            fact = replace(fact, lhs=fact.rhs, rhs=fact.lhs)
        is_log = isinstance(fact.lhs, sp.log)
        fact = replace(fact, lhs=fact.lhs.args[0], rhs=exp(fact.rhs).tree) if is_log else fact
        yield reduce(_of_a_letter, _running(fact), fact)


def _of_a_letter(fact: Hypothesis, event: nodes.Event) -> Hypothesis:
    """The density of one real entry as that of a letter, over which the prover can integrate."""
    if event.is_discrete or not event.where or trees.shape_of(event.value):
        return fact
    z = sp.Symbol(plain_text(event.value), **event.variable._assumptions_orig)
    with suppress(InputError):
        lhs, rhs = replaced(fact.lhs, {event: event_of(z)}), replaced(fact.rhs, {event.value: z})
        if not definitions.changes(rhs, event.value):
            return replace(fact, lhs=lhs, rhs=rhs, general=(*fact.general, z))
    return fact


def _running(fact: Hypothesis) -> list[nodes.Event]:
    """The outcomes for whose every value the fact is stated."""
    return [e for e in _outcomes(fact) if e.value == e.subject and e.variable in fact.letters]


def total_over(events: Iterable[nodes.Event], tree: sp.Expr) -> sp.Expr:
    """The sum or the integral of the tree over every value of the events' variables."""
    for event in events:
        tree = (Sum if event.is_discrete else Integral)(tree, Term(event.subject)).tree
    return tree


def _summed(fact: Hypothesis) -> Hypothesis:
    """The fact, totalled over the outcomes for whose every value it is stated."""
    lhs, rhs = (total_over(_running(fact), side) for side in (fact.lhs, fact.rhs))
    if isinstance(fact.lhs, nodes.Probability) and _running(fact) == _outcomes(fact):
        lhs = sp.S.One
    limits = tuple(limit for limit in fact.limits if limit[0] in free_in(lhs, rhs))
    return replace(fact, lhs=lhs, rhs=rhs, limits=limits)


def _totals(formulas: list[Hypothesis]) -> Iterator[Hypothesis]:
    """What the formulas make of a total of one: summed over outcomes, or added up cell by cell."""
    yield from map(_summed, filter(_running, formulas))
    tables: dict[Any, dict[tuple[sp.Expr, ...], sp.Expr]] = {}
    for fact in formulas:
        cell, fixed = fact.lhs, [event for event in _outcomes(fact) if event not in _running(fact)]
        is_a_cell = fact.op == "==" and isinstance(cell, nodes.Probability)
        if is_a_cell and fixed and all(e.is_discrete and e.value.is_Integer for e in fixed):
            fixed.sort(key=lambda event: str(event.subject))
            spans = tuple(trees.values_of(event.variable) for event in fixed)
            table = (spans, *(e.subject for e in fixed), cell.head, cell.conditions, cell.hidden)
            tables.setdefault(table, {})[tuple(e.value for e in fixed)] = _summed(fact).rhs
    for (spans, *_), cells in tables.items():
        rest = sp.prod((high - low + 1).doit() for low, high in spans) - len(cells)
        op = "==" if rest == 0 else "<" if is_evident(rest, ">") else "<="
        yield Hypothesis(trees.as_written(sp.Add, cells.values()), op, sp.S.One)


@lru_cache(maxsize=256)
def _diverges(density: Hypothesis, related: tuple[Hypothesis, ...]) -> bool:
    """Whether r f(r) or r f(-r) only rises, or only falls, for r > 0.

    The total of f on that side is that of r f over log r, which is then endless.
    """
    sides = both_sides([density, *related])
    is_smooth = not any(map(has_a_kink, sides)) and not parts_of(sp.DiracDelta, *sides)
    if not (is_smooth and density.op == "==" and isinstance(density.lhs, nodes.Probability)):
        return False
    r = positive("#")
    for z in filter(nodes.is_continuous, (event.subject for event in _running(density))):
        for point in (r,) if z.is_nonnegative else (r, -r):
            with suppress(InputError):  # the formula has a slope or an integral in z
                value = replaced(density.rhs, {z: point.tree})
                known = [*related, Hypothesis(value, ">", sp.S.Zero)]
                trends = (
                    Hypothesis(Derivative(r * value, r).tree, op, sp.S.Zero) for op in (">=", "<=")
                )
                if any(follows(trend, known, {}, WORK_FOR_EACH_FACT) for trend in trends):
                    return True
    return False


def _related(total: Hypothesis, facts: list[Hypothesis]) -> tuple[Hypothesis, ...]:
    """The facts that tell what the letters of a total are, directly or through each other."""
    found, others = [total], [f for f in facts if not _outcomes(f) and not has_constant(f)]
    for known in found:
        letters = {letter for letter in known.free if not letter.is_integer}
        near = (
            f
            for f in others
            if f.free & letters or f.free and f.free <= known.free or f.lhs in known.free
        )
        found += [fact for fact in near if fact not in found]
    return tuple(found[1:])


@lru_cache(maxsize=256)
def _cannot_hold(total: Hypothesis, related: tuple[Hypothesis, ...]) -> bool:
    """Whether the facts contradict the total, or leave it off at some size or argument."""
    work = WORK_FOR_EACH_FACT * (1 + len(related))
    with allowing(work):
        outcome = prove(as_claim(total, related).asked)
    if outcome.proved or _contradiction(frozenset([total, *related])):
        return not outcome.proved
    if total.op != "==" or (gap := outcome.remainder()) is None:
        return False
    if parts_of(sp.Integral, gap) and follows(replace(total, op="!="), related, {}, work):
        return True  # across a jump or a kink, where numbers refute nothing
    is_fixed = all(is_number(s) and is_whole(s) or s in total.general for s in trees.free(gap))
    return is_fixed and _is_refuted(Hypothesis(gap, "==", sp.S.Zero), related)


def _is_refuted(fact: Hypothesis, given: Sequence[Hypothesis] = ()) -> bool:
    """Whether numbers show that the fact can be false."""
    if fact.op != "==":
        holds = indicator(sp.Rel(fact.lhs, fact.rhs, fact.op, evaluate=False))
        fact = replace(fact, lhs=holds.tree, op="==", rhs=sp.S.One)
    return search_edges(as_claim(fact, given)).counterexample is not None
