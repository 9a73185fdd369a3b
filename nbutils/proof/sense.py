"""Refusing claims that can be written down but have no meaning, before they are judged."""

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.prover.decide import prove
from nbutils.proof.syntax import trees
from nbutils.proof.syntax.claims import Claim, both_sides


def refuse_senseless(claim: Claim) -> None:
    """Raise for a limit that cannot be approached, or a value that cannot vary by itself."""
    sides = both_sides([claim, *claim.given])
    for node in (node for side in sides for node in trees.walk(side)):
        if isinstance(node, sp.Limit) and not _can_approach(node, claim):
            _, letter, point, _ = node.args
            raise InputError(
                f"as it is declared, {letter} may not be able to approach {point} in {node}: "
                "take the limit over a real letter"
            )
        for target in claim.varying:
            if _reads_nearby(node, target):
                raise InputError(
                    f"{target} cannot vary by itself, since {node} reads the same function "
                    "nearby: let its argument vary instead"
                )


def _can_approach(limit: sp.Limit, claim: Claim) -> bool:
    """Whether the letter's declaration lets it come arbitrarily near the point, from that side."""
    _, letter, point, side = limit.args
    if letter.is_integer:
        span = trees.span_of(letter)
        if span is not None:
            return bool(point.is_infinite and point in span)
        if not point.is_infinite:
            return False
    if not (letter.is_nonnegative or letter.is_nonpositive):
        return True
    sign, inwards = (1, "+") if letter.is_nonnegative else (-1, "-")
    if point.is_number:
        return bool((sign * point).is_extended_positive or point == 0 and str(side) == inwards)
    relation = "at least" if str(side) == inwards else "above"
    return prove(Claim(sign * point, sp.S.Zero, relation, (), claim.given)).proved


def _reads_nearby(node: sp.Basic, target: sp.Expr) -> bool:
    """Whether this is a slope, a limit or an integral along an argument of the target's name."""
    if isinstance(node, sp.Derivative | sp.Integral):
        moving = {trees.moved_by(by[0]) for by in node.args[1:]}
    elif isinstance(node, sp.Limit):
        moving = {node.args[1]}
    else:
        return False
    alike = (n for n in trees.walk(node.args[0]) if trees.head_of(n) == trees.head_of(target))
    return any(moving & {*trees.free(part)} for n in alike for part in trees.arguments_of(n))
