"""Trying to prove a claim: a few attempts, each of them sound."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice

import sympy as sp

from nbutils.proof.errors import TooLargeError, Undefined, Unsupported
from nbutils.proof.prover import algebra, atoms, calculus, cases, congruence, order, polys, signs
from nbutils.proof.prover.attempts import Option
from nbutils.proof.prover.calculus import Target
from nbutils.proof.prover.contradictions import is_false
from nbutils.proof.prover.factors import factorise, is_zero
from nbutils.proof.prover.hypotheses import adopt, adopt_lengths
from nbutils.proof.prover.polys import SESSION, Monomial, Poly, Session, within_budget
from nbutils.proof.prover.readback import is_too_large_to_show, to_sympy
from nbutils.proof.prover.substitution import substitute
from nbutils.proof.prover.translate import new_index, normal, target_of
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Claim, Hypothesis, both_sides

GIVE_UP = (TooLargeError, Undefined, Unsupported, RecursionError)
# Relations that equal sides do not settle, as tests of lhs - rhs: a lemma's conditions need them.
CONDITIONS = {
    "above": order.is_positive,
    "unequal": lambda gap: signs.is_nonzero(gap) or any(map(order.is_positive, (gap, -gap))),
    "real": signs.is_real,
    "whole": signs.is_integer,
}

_HURRIES = ContextVar("hurries", default=False)

Anchor = tuple[int, int] | None


@dataclass(frozen=True)
class Outcome:
    """Whether a claim was proved; if not, what did not cancel or what stopped the prover."""

    proved: bool
    left: Poly | None = None
    obstacle: str = "what did not cancel is too large to show"

    def remainder(self) -> sp.Expr | None:
        return None if self.left is None or is_too_large_to_show(self.left) else to_sympy(self.left)


@contextmanager
def _session(
    anchor: Anchor, options: frozenset[Option] = frozenset(), *, has_dirac: bool = False
) -> Iterator[Session]:
    session = Session(anchor, options | {Option.ALIGN} if anchor else options, has_dirac=has_dirac)
    session.sign_search = order.is_nonnegative
    token = SESSION.set(session)
    try:
        yield session
    finally:
        SESSION.reset(token)


@contextmanager
def in_a_hurry() -> Iterator[None]:
    """Inside this, `prove` makes its first attempt only: for a claim that numbers have refuted."""
    token = _HURRIES.set(True)
    try:
        yield
    finally:
        _HURRIES.reset(token)


def prove(claim: Claim) -> Outcome:
    """Try with no option; then with each that would have made a difference; then with them all."""
    if claim.lhs == claim.rhs and claim.relation not in CONDITIONS:
        return Outcome(proved=True)
    if _HURRIES.get():
        with _session(None, has_dirac=_has_dirac((claim, *claim.given))), suppress(*GIVE_UP):
            return Outcome(_attempt(claim, *_plans(claim.given)[0], searches=False) is None)
        return Outcome(proved=False)
    offered: set[Option] = set()
    outcome = _try_plans(claim, frozenset(), offered)
    tried: set[frozenset[Option]] = {frozenset()}
    while not outcome.proved:
        singles = [frozenset([option]) for option in Option if option in offered - {Option.ALIGN}]
        # Closed forms are tried only alone, since they set other recurrences aside.
        together = frozenset(offered - {Option.ALIGN, Option.CLOSED_FORMS, Option.HELPERS})
        options = next((o for o in (*singles, together) if o not in tried), None)
        if options is None:
            break
        tried.add(options)
        if _try_plans(claim, options, offered).proved:
            return Outcome(proved=True)
    return outcome


def _try_plans(claim: Claim, options: frozenset[Option], offered: set[Option]) -> Outcome:
    """The plans differ in how ranges are cut, and in how the hypotheses are solved."""
    first = None
    plans = _plans(claim.given)[: 1 if options else None]
    has_dirac = _has_dirac((claim, *claim.given))
    for number, anchor in enumerate(_anchors(claim, offered)):
        for given, choice in plans:
            # Searching costs far more than rewriting, so only the likeliest attempts do it.
            searches = (given, choice) == plans[0] and number < (2 if options else 3)
            with _session(anchor, options, has_dirac=has_dirac) as session:
                session.offered = offered
                try:
                    remainder = _attempt(claim, given, choice, searches)
                    if remainder is None:
                        return Outcome(proved=True)
                    first = first or Outcome(False, remainder)
                except (TooLargeError, RecursionError) as error:
                    return first or Outcome(False, obstacle=str(error))
                except (Undefined, Unsupported) as error:
                    first = first or Outcome(False, obstacle=str(error))
    assert first is not None
    return first


def _plans(given: tuple[Hypothesis, ...]) -> list[tuple[list[Hypothesis], int]]:
    """Orders in which to adopt the hypotheses, each with which solution of an equation to take."""
    sizes = [h for h in given if h.op == "==" and h.lhs.is_integer and h.rhs.is_Integer]
    rest = sorted((h for h in given if h not in sizes), key=lambda h: (h.op == "==", not h.defined))
    plans = [(sizes + rest, 0)]
    if len(rest) > 1:
        plans.append((sizes + rest[::-1], 0))
    return [*plans, (sizes + rest, 1)] if any(h.op == "==" for h in rest) else plans


def _has_dirac(statements: Iterable[Claim | Hypothesis]) -> bool:
    return any(trees.has(side, sp.DiracDelta) for side in both_sides(statements))


def _anchors(claim: Claim, offered: set[Option]) -> Iterator[Anchor]:
    """First leave ranges as written; then cut them all to one pair of ends at a time."""
    yield None
    if Option.ALIGN not in offered:
        return
    limits = [limit for h in claim.given for limit in h.limits]
    sides = both_sides([claim, *claim.given])
    for node in (node for side in sides for node in trees.walk(side)):
        if isinstance(node, sp.Sum | sp.Product):
            limits += node.limits
        elif isinstance(node, nodes.Each) and node.sliced is not None:
            limits.append(node.bounds)
    found = []
    with _session(None):
        for _, low, high in limits:
            with suppress(*GIVE_UP):
                start, offset = normal(low, {}).constant, normal(high, {}).terms.get((), 0)
                found.append((1 if start is None else int(start), int(offset)))
    starts, offsets = [start for start, _ in found], [offset for _, offset in found]
    narrowest = [(max(starts), min(offsets))] if found else []
    yield from islice(dict.fromkeys([*narrowest, *found, (1, 0)]), 4)


def _attempt(claim: Claim, given: list[Hypothesis], choice: int, searches: bool) -> Poly | None:
    """What is left over, or None if the claim is proved."""
    adopt_lengths(claim)
    unsolved = adopt(given, choice, (claim.lhs, claim.rhs))
    letters = (letter for side in (claim.lhs, claim.rhs) for letter in trees.free(side))
    bounded = (x for x in letters if isinstance(x, nodes.Ranged) and x.span[1] is not sp.oo)
    SESSION.get().positions = [normal(letter, {}) for letter in bounded]
    at = tuple(polys.of(new_index("c", s, {})) for s in trees.common_shape(claim.lhs, claim.rhs))
    lhs, rhs = (_settle_deltas(normal(side, {}, at)) for side in (claim.lhs, claim.rhs))
    gap = lhs - rhs
    if claim.relation in CONDITIONS:
        is_strict = searches and claim.relation in ("above", "unequal")
        shown = CONDITIONS[claim.relation](gap)
        return None if shown or is_strict and congruence.by_signs(*_sides(claim, at), True) else gap
    if is_zero(gap):
        return None
    if any(cases.divides(zero, gap) for fact in unsolved for zero in fact.instances(gap) if zero):
        return None
    if claim.relation == "at least":
        return None if _is_at_least(claim, gap, at, searches) else gap
    if claim.relation == "equal":
        if SESSION.get().anchor is not None:
            shown = searches and cases.is_zero_by_induction(gap)
        else:
            shown = searches and any(fact.value for fact in unsolved) and order.is_squeezed(gap)
            shown = shown or searches and cases.has_recurrence() and cases.is_zero_by_induction(gap)
        holds = order.is_squeezed if searches and SESSION.get().anchor is None else is_zero
        shown = shown or cases.by_cases(gap, holds) or searches and _is_zero_under_sums(gap)
        return None if shown else gap
    targets = [Target(target_of(tree, {})) for tree in claim.varying]
    if claim.relation == "shifted":
        moving = Poly({m: c for m, c in gap.terms.items() if _moves(m, targets)})
        return None if is_zero(moving) or not _moves(factorise(gap).powers, targets) else moving
    return (
        _ratio_left(lhs, rhs, targets) if claim.relation == "proportional" and lhs and rhs else gap
    )


def _is_zero_under_sums(gap: Poly) -> bool:
    has_cases = any(isinstance(atom, polys.Mask | atoms.Builtin) for atom in gap.nested())
    return has_cases and within_budget(lambda: order.is_zero_term_by_term(gap))


def _sides(claim: Claim, at: tuple[Poly, ...]) -> tuple[congruence.Side, congruence.Side]:
    return congruence.Side(claim.lhs, {}, at), congruence.Side(claim.rhs, {}, at)


def _is_at_least(claim: Claim, gap: Poly, at: tuple[Poly, ...], searches: bool) -> bool:
    if SESSION.get().anchor is None:
        big, small = _sides(claim, at)
        if order.is_nonnegative(gap):
            return True
        if searches and cases.has_recurrence() and order.is_nonnegative_by_induction(gap):
            return True
        return searches and (congruence.by_signs(big, small) or congruence.by_parts(big, small))
    if searches:
        return order.is_nonnegative(gap) or order.is_nonnegative_by_induction(gap)
    return signs.is_nonnegative(gap)


def _moves(monomial: Monomial, targets: list[Target]) -> bool:
    return any(calculus.depends_on(Poly({monomial: 1}), target) for target in targets)


def _ratio_left(lhs: Poly, rhs: Poly, targets: list[Target]) -> Poly | None:
    """The factors of lhs / rhs that move with the targets, or that may be zero."""
    top, bottom = dict(factorise(lhs).powers), dict(factorise(rhs).powers)
    left = []
    for atom in {**top, **bottom}:
        above, below = top.get(atom, 0), bottom.get(atom, 0)
        vanishes = signs.atom_sign(atom) & signs.NIL and min(above, below) >= 0
        if above != below and (vanishes or _moves(((atom, 1),), targets)):
            left.append((atom, above - below))
    return Poly({polys.merge((), left): 1}) if left else None


def _settle_deltas(poly: Poly) -> Poly:
    """Beside δ(i, k) it does not matter which of the two is written: always write the same one."""

    def settle(monomial: Monomial) -> Poly:
        for atom, exponent in monomial:
            if not isinstance(atom, atoms.Delta) or exponent != 1:
                continue
            rest = polys.of_monomial(pair for pair in monomial if pair[0] is not atom)
            for index in sorted(atom.free, key=lambda variable: variable.key, reverse=True):
                if (solved := algebra.solve_linear(atom.body, index)) is None:
                    continue
                with suppress(Undefined):
                    if signs.is_total(image := substitute(rest, {index: solved[1]})):
                        return polys.of(atom) * image
                break
        return Poly({monomial: 1})

    return polys.linearly(poly, settle)


def contradiction(given: tuple[Hypothesis, ...]) -> Hypothesis | None:
    """A hypothesis that is false for certain once the others are taken to hold."""
    for anchor in (None, (1, 0)):
        for suspect in given:
            others = sorted((h for h in given if h is not suspect), key=lambda h: h.defined is None)
            with _session(anchor, has_dirac=_has_dirac(given)), suppress(*GIVE_UP):
                adopt(others, 0)
                if is_false(suspect):
                    return suspect
    return None
