"""The second route: a statement tried on the reader's own numbers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx

from nbutils.errors import InputError
from nbutils.proof.errors import CheckError, NotationError, Undefined, Unsupported
from nbutils.proof.numeric.arithmetic import Value, to_sympy
from nbutils.proof.numeric.axes import BITS, Case, axes_of, cases, listed, named, settings
from nbutils.proof.numeric.checked import BLUR, BlurredWorld, CheckedWorld
from nbutils.proof.numeric.comparison import Difference, differences
from nbutils.proof.numeric.evaluator import Env
from nbutils.proof.printing.plain import plain_text
from nbutils.proof.statements import records
from nbutils.proof.statements.formula import Citation, Formula, Line
from nbutils.proof.statements.letters import free_in
from nbutils.proof.statements.obligations import WORK_FOR_A_SIDE_CONDITION, effort
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Claim, Hypothesis, both_sides
from nbutils.proof.syntax.relations import WITH_A_CONSTANT

MAX_TOLERANCE = 0.1


@dataclass(frozen=True)
class Check:
    """A numeric check that came out as it should. `gap` is the largest difference that it found.

    One with no cases stands in place of a check, and `how` says why there is none.
    """

    formula: Formula
    how: str
    cases: int = 0
    holds: bool | None = None
    summary: str = "not checked on numbers"
    gap: float = 0.0

    def __repr__(self) -> str:
        if self.holds is None:
            return f"Not checked on numbers: {self.how}."
        failure = "Does not apply" if self.formula.standing == "proved" else "Fails"
        return f"{'Checked' if self.holds else failure}: {self.how}; {self.summary}."

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        record = {name: getattr(self, name) for name in ("how", "cases", "holds", "summary")}
        record |= {"label": self.formula.label, "standing": self.formula.standing}
        record |= {"version": records.VERSION, "unchecked": self.holds is None}
        return {"text/plain": repr(self), "text/markdown": repr(self), records.CHECK_MIME: record}


@dataclass(frozen=True)
class _Trial:
    """One line of a statement, on one case."""

    claim: Claim
    case: Case
    difference: Difference

    def __str__(self) -> str:
        left, right = map(_figure, self.difference.sides)
        where = ", ".join(f"{named(*key)} = {value}" for key, value in self.case.items())
        return (
            f"  left:  {plain_text(self.claim.lhs)} = {left}\n"
            f"  right: {plain_text(self.claim.rhs)} = {right}\n"
            f"  claim: {self.claim.relation}{f', at {where}' if where else ''}"
        )


def definitions_in(formulas: Iterable[Formula]) -> list[Hypothesis]:
    """The equations of these formulas, and of the hypotheses that they rest on."""
    formulas = list(formulas)
    behind = (one for formula in formulas for one in formula.hypotheses if one.standing != "proved")
    equations = (one for one in (*formulas, *behind) if one.relation == "equal")
    return list(dict.fromkeys(fact for one in equations for fact in one.facts))


def check(
    subject: Citation,
    how: str,
    values: Mapping[Any, Any],
    using: list[Citation],
    tolerance: float,
    against: Any = None,
    over: Any = None,
    *,
    should_hold: bool = True,
) -> Check:
    """What `Statement.check` and `Statement.fails` do."""
    if not isinstance(how, str) or not how:
        raise NotationError("a check begins with a few words on where its numbers come from")
    formula, origin, _ = subject
    label, varying = formula.label, formula.varying
    # Neither the statement nor what follows from it may supply the values on which it is tried.
    sources = [c.formula for c in using if origin not in (c.origin, *c.origin.hypotheses)]
    rules = definitions_in([*sources, *(h for h in formula.hypotheses if h.standing != "proved")])
    letters = set(free_in(*both_sides(formula.chain)))
    testable = (c for c in formula.side_conditions if c.free <= letters and not c.general)
    given = (*formula.given, *testable)
    claims = [Claim(line.lhs, line.rhs, line.relation, varying, given) for line in formula.chain]
    if against is not None:
        name, claim = _against(formula.claims[0], varying, over)
        claims, values = [*claims, replace(claim, given=given)], {**values, name: against}
    world = CheckedWorld(values, rules)
    try:
        with ctx.workprec(BITS):
            found = [_trials(world, claim) for claim in claims]
            blurred = cache(lambda floor: BlurredWorld(values, rules, floor))
            misses = [m for t in found for m in _misses(t, tolerance, blurred, should_hold)]
    except (Undefined, Unsupported) as error:
        raise CheckError(f"{label} cannot be checked on these numbers: {error}") from None
    if should_hold and against is None and formula.standing != "proved" and world.rules_used:
        _refuse_a_circle(label, claims, tuple(world.rules_used))
    count = (max if formula.steps else sum)(map(len, found))
    among = f"{count:,} case{'s' * (count != 1)}"
    every = [trial for trials in found for trial in trials]
    if should_hold and misses:
        worst = max(misses, key=lambda trial: trial.difference.error.mid())
        size = _figure(worst.difference.error, 3)
        raise CheckError(f"{label} does not hold ({how}): largest error {size}\n{worst}")
    if should_hold:
        is_exact = not world.has_read_a_float and all(t.difference.is_exact for t in every)
        within = np.format_float_scientific(tolerance, trim="-", exp_digits=1)
        summary = f"exact in {among}" if is_exact else f"within {within} in {among}"
        return Check(origin, how, count, True, summary)
    if not misses:
        raise CheckError(f"{label} was expected to fail ({how}), but it holds")
    gap = max(trial.difference.error.mid() for trial in every)
    summary = f"largest error {_figure(gap, 2)} over {among}"
    return Check(origin, how, count, False, summary, float(gap))


def _refuse_a_circle(label: str, claims: list[Claim], rules: tuple[Hypothesis, ...]) -> None:
    """A hypothesis that follows from the statements which gave its values could not have failed."""
    supplied = (replace(claim, given=rules) for claim in claims)
    if all(effort(claim, WORK_FOR_A_SIDE_CONDITION) is not None for claim in supplied):
        raise CheckError(
            f"this check of {label} could not have failed, since its values come from "
            f"{', '.join(map(str, rules))}: work one of them out by another route"
        )


def _figure(value: Value, digits: int = 15) -> str:
    """A number as text, even past the range of a float."""
    number = to_sympy(value)
    if number.is_Rational and digits == 15 and max(abs(number.p), number.q) < 10**digits:
        return str(number)
    is_plain = number.is_real and (number.is_zero or 1e-300 < abs(number) < 1e300)
    return f"{float(number):.{digits}g}" if is_plain else str(number.evalf(digits))


def _against(last: Line, varying: tuple[sp.Expr, ...], over: Any) -> tuple[nodes.Head, Claim]:
    """A name for the independent result, and the claim that the last line agrees with it."""
    axes = list(varying) if over is None else axes_of(over)
    starts = tuple(_start(axis) for axis in axes)
    shape = trees.shape_of(last.rhs)
    name = nodes.Head.declare("against", {}, starts=starts, shape=shape, subscripts=0)
    relation = last.relation if last.relation in WITH_A_CONSTANT else "equal"
    result = nodes.Apply(name, sp.Tuple(*axes), sp.Tuple())
    return name, Claim(last.rhs, result, relation, varying, ())


def _start(axis: sp.Expr) -> sp.Expr:
    span = trees.values_of(trees.head_of(axis))
    if span is None:
        raise InputError(f"{axis} has no range, so it cannot be an axis of against=")
    return span[0]


def _trials(world: CheckedWorld, claim: Claim) -> list[_Trial]:
    has_constant = claim.relation in WITH_A_CONSTANT
    axes = [v for v in claim.varying if has_constant or listed(world, v) is not None]

    def measure(case: Case, env: Env) -> list[Difference]:
        columns: dict[Any, list[tuple[Value, Value]]] = {}
        points = set()
        for place, inner in settings(world, axes, env):
            if not all(world.meets(condition, inner) for condition in claim.given):
                continue
            points.add(str([world.whole_value(axis, inner) for axis in axes]))
            for at in world.components(trees.common_shape(claim.lhs, claim.rhs), inner):
                # The right side of one step is the left side of the next.
                keys = [(side, *case.items(), *axes, place, at) for side in (claim.lhs, claim.rhs)]
                for key in (key for key in keys if key not in world.lines):
                    world.lines[key] = world.value(key[0], inner, at)
                pair = world.lines[keys[0]], world.lines[keys[1]]
                columns.setdefault(at, []).append(pair)
        if has_constant and len(points) < 2:
            return []  # at one point, anything is a constant
        sides = (map(list, zip(*rows, strict=True)) for rows in columns.values())
        return [found for pair in sides for found in differences(claim.relation, *pair)]

    trials = [_Trial(claim, case, d) for case, found in cases(world, measure) for d in found]
    if not trials and has_constant:
        raise Undefined(f"to test a constant, {claim.varying[0]} needs two different values")
    if not trials:
        unmet = " that meets " + ", ".join(map(str, claim.given)) if claim.given else ""
        raise Undefined(f"they leave no case to check{unmet}")
    return trials


def _misses(
    trials: list[_Trial], tolerance: float, blurred: Callable[[int], CheckedWorld], strict: bool
) -> list[_Trial]:
    """The trials that miss by more than the tolerance; if `strict`, fractions by anything at all.

    A small number may be a small probability, or what is left when large terms cancel. Blurring
    the floats that went in tells the two apart, so it is done wherever the verdict hangs on it.
    """

    @cache
    def again(floor: int) -> list[_Trial]:
        try:
            return _trials(blurred(floor), trials[0].claim)
        except Undefined:  # at a tie or a pole, the least change in a float moves the result
            return []

    def is_miss(place: int, found: Difference) -> bool:
        if found.is_exact:
            return found.gap != 0 if strict else found.error >= tolerance * found.size.min(1) > 0
        if found.exceeds(tolerance, found.ceiling):
            return True
        if found.spread > max(tolerance, 1e-16) * found.ceiling:
            raise Undefined("so much cancels that too few digits are left to compare")
        if not found.exceeds(tolerance):
            return False
        others = again(int(found.is_with_zero))
        is_known = len(others) == len(trials)
        return is_known and found.exceeds(tolerance, others[place].difference.spread / arb(BLUR))

    return [trial for place, trial in enumerate(trials) if is_miss(place, trial.difference)]
