"""A verdict in words: the numbers that refute a step, or what to try when it is undecided."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from nbutils.proof.numeric.functions import FUNCTIONS
from nbutils.proof.numeric.search.counterexample import Counterexample, Shown
from nbutils.proof.printing.plain import plain_text
from nbutils.proof.syntax import nodes, relations, trees
from nbutils.proof.syntax.claims import Claim, both_sides

MAX_UNGROUPED = 6  # values; of more, equal ones share a row
MAX_ROWS = 10
MAX_NAMES_IN_A_ROW = 8
MAX_TEXT = 600
MAX_EXACT_BITS = 200
DIGITS = 6
MAX_HINTS = 3


class Row(NamedTuple):
    """Names that have one value; or what varies, with its two."""

    names: list[sp.Basic]
    values: tuple[sp.Basic, ...]


def short_rows(values: Iterable[tuple[sp.Basic, Shown]]) -> tuple[list[Row], int]:
    """A counterexample in a few rows, and how many of its values they leave out."""
    listed = list(values)
    rows: dict[Hashable, Row] = {}
    for place, (name, value) in enumerate(listed):
        pair = value if type(value) is tuple else (value,)
        kind = trees.head_of(trees.whole_of(name)) if len(listed) > MAX_UNGROUPED else place
        rows.setdefault((kind, pair), Row([], pair)).names.append(name)
    shown = [Row(row.names[:MAX_NAMES_IN_A_ROW], row.values) for row in rows.values()][:MAX_ROWS]
    return shown, len(listed) - sum(len(row.names) for row in shown)


def rounded(value: sp.Basic, digits: int = DIGITS) -> sp.Basic:
    """A number as it is shown: a fraction stays one, unless it is too long to read."""
    if isinstance(value, sp.Tuple):
        return sp.Tuple(*(rounded(part, digits) for part in value))
    if isinstance(value, sp.Rational) and max(abs(value.p), value.q).bit_length() <= MAX_EXACT_BITS:
        return value
    return value.evalf(digits)


def digits_for(found: Counterexample) -> int:
    """Enough digits that the two sides do not look the same."""
    alike = any(rounded(left) == rounded(right) and left != right for left, right in found.sides)
    return 20 if alike else DIGITS


def why_refuted(found: Counterexample) -> str:
    """The counterexample in words: its values, the two sides, and the cause if it is known."""

    def said(values: Iterable[sp.Basic], digits: int = DIGITS) -> str:
        return " and then ".join(_clipped(rounded(value, digits)) for value in values)

    rows, more = short_rows(found.rows)
    shown = [" = ".join([*map(_named, row.names), said(row.values)]) for row in rows]
    shown += [f"and {more} more"] if more else []
    left, right = (said(side, digits_for(found)) for side in zip(*found.sides, strict=True))
    where = f"with {', '.join(shown)}, " if shown else ""
    entry = f"entry {list(found.component)} of " if found.component else ""
    sides = f"{where}{entry}the left side is {left}, but the right side is {right}"
    return ". ".join(filter(None, [sides, cause_of(found)]))


def cause_of(found: Counterexample) -> str:
    """A sentence on the log or the root of a negative number, if the counterexample needs one."""
    if not found.negatives:
        return ""
    first, *_ = found.negatives
    kind, inside = "log" if isinstance(first, sp.log) else "root", _clipped(first.args[0])
    return (
        f"Here {_clipped(first)} is the {kind} of a negative number. "
        f"If {inside} is meant to be positive, declare its sign, or write given=[{inside} > 0]"
    )


def _named(name: sp.Basic) -> str:
    """As text, with the values of the arguments that a formula does not print."""
    whole = trees.whole_of(name)
    hidden = whole.hidden if isinstance(whole, nodes.Apply | nodes.Probability) else ()
    return plain_text(name) + (f" at {', '.join(map(_clipped, hidden))}" if hidden else "")


def readable(remainder: sp.Expr | None, claim: Claim) -> sp.Expr | None:
    """The remainder; or None if it has a name that the prover made up, and the claim lacks."""
    if remainder is None:
        return None
    every = _nodes_of(claim)
    calls = {n.func.__name__ for n in every} | FUNCTIONS.keys()
    calls |= {n.head.name for n in every if isinstance(n, nodes.Apply)}
    own = {n.func.__name__ for n in trees.walk(remainder) if isinstance(n, AppliedUndef)}
    letters = {n.name for n in every if isinstance(n, sp.Symbol)}
    loose = {s.name for s in trees.free(remainder) if type(s) in (sp.Symbol, sp.Dummy)}
    return remainder if own <= calls and loose <= letters else None


def why_undecided(claim: Claim, remainder: sp.Expr | None, obstacle: str, points: int) -> str:
    """What stopped the prover, what the evaluator saw, and what to try."""
    said = [f"{obstacle}."] if obstacle else []
    said += [f"this did not cancel: {_clipped(remainder)}."] if remainder is not None else []
    if points:
        said.append(f"It held wherever it was tried ({points} points), so it may be true.")
    else:
        said.append("It could not be tried on numbers.")
    first, *others = _hints(claim)[:MAX_HINTS]
    text = " ".join([*said, f"Try this: {first}.", *(f"Or {hint}." for hint in others)])
    return text[0].lower() + text[1:]


def _hints(claim: Claim) -> list[str]:
    """The likeliest remedies first."""
    every = [node for side in (claim.lhs, claim.rhs) for node in trees.walk(side)]
    folds = [n for n in every if isinstance(n, sp.Sum | sp.Product)]
    ends = {end for fold in folds for limit in fold.limits for end in limit[1:]}
    is_endless = any(isinstance(n, sp.Integral | nodes.SequenceIntegral | sp.Limit) for n in every)
    under_logs = (
        n.args[0]
        for n in every
        if isinstance(n, sp.log | sp.Abs) or isinstance(n, sp.Pow) and not n.exp.is_Integer
    )
    unsigned = any(
        not trees.assumptions_of(s).get("nonnegative") and not isinstance(s, nodes.Ranged)
        for inside in under_logs
        for s in trees.free(inside)
    )
    hints = {
        "cite the integral, the limit or the endless sum as a theorem(...), and name it in by=": (
            is_endless or sp.oo in ends
        ),
        "name in by= the inequality that the step rests on, with .at(...) for its letters": (
            claim.relation in relations.INEQUALITIES
        ),
        "take smaller steps, with one rule in each": True,
        "state the sign of what stands under a log or a root": unsigned,
        "state the order of the ends of the ranges, such as m <= n": (
            len({s for end in ends for s in trees.free(end)}) > 1
        ),
        "prove a closed form by Induction over the length": bool(folds),
        "name the definition or the assumption that the step uses": not claim.given,
    }
    return [hint for hint, applies in hints.items() if applies]


def _nodes_of(claim: Claim) -> list[sp.Basic]:
    sides = both_sides([claim, *claim.given])
    letters = [letter for side in sides for letter in trees.free(side)]
    return [*letters, *(node for side in sides for node in trees.walk(side))]


def _clipped(tree: sp.Basic) -> str:
    text = plain_text(tree)
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]} ..."
