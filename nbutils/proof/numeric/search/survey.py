"""What a claim mentions, and the styles of values that it calls for."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count

import sympy as sp
from flint import acb, fmpq
from sympy.matrices.expressions.matexpr import MatrixElement

from nbutils.proof.numeric import arithmetic
from nbutils.proof.numeric.search import recurrences
from nbutils.proof.numeric.search.sampler import Style
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Claim, both_sides

MAX_BITS = 40_000
SMALL, LONG, COMPLEX = fmpq(1, 16), (8, 12), (acb(1, 4), acb(-2, -5))
MODERATE = (fmpq(1, 3), fmpq(1, 2), fmpq(2, 3), 1, fmpq(3, 2), 2, fmpq(-1, 2), -1)
INDEXED = (sp.Indexed, MatrixElement)
FOLDS = (sp.Sum, sp.Product, sp.Integral, nodes.SequenceSum, nodes.SequenceIntegral)


class Survey:
    """What the search needs to know of a claim, worked out once.

    Attributes:
        nodes: Every node of the claim and of its hypotheses.
        heads: Their free symbols and functions.
        whole_symbols: Plain symbols that end a range or index an entry, and so must be whole.
        sizes: The whole numbers that are not indices.
        smooth_heads: Those that have been read at an inexact argument. It grows during the search.
        numbers: The constants. `largest` is their largest numerator or denominator.
        recurrences: The hypotheses that have to be unrolled.
    """

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        limits = [sp.Tuple(*limit) for rule in claim.given for limit in rule.limits]
        sides = [claim.lhs, claim.rhs, *(s for rule in claim.given for s in (rule.lhs, rule.rhs))]
        self.nodes = every = [node for side in sides for node in trees.walk(side)]
        limits += [n for f in every if isinstance(f, sp.Sum | sp.Product) for n in f.limits]
        places = [end for limit in limits for end in limit[1:]]
        places += [
            index for n in every if isinstance(n, INDEXED) for index in trees.arguments_of(n)
        ]
        self.whole_symbols = {
            s for place in places for s in place.free_symbols if type(s) is sp.Symbol
        }
        self.heads = list(dict.fromkeys(s for tree in (*sides, *places) for s in trees.free(tree)))
        self.sizes = [
            head
            for head in self.heads
            if isinstance(head, sp.Symbol)
            and getattr(head, "role", "integer") == "integer"
            and not isinstance(head, nodes.Sequence | nodes.Head | nodes.FunctionName)
            and (head.is_integer or head in self.whole_symbols)
        ]
        self.smooth_heads: set[sp.Basic] = set()
        self.numbers = list(dict.fromkeys(n for n in every if isinstance(n, sp.Rational)))
        self.largest = max((max(abs(n.p), n.q) for n in self.numbers), default=0)
        self.recurrences = recurrences.to_unroll(claim.given)
        self.has_estimates = any(map(_is_estimated, every))
        targets = (rule.defined for rule in claim.given)
        self.has_formula_for_a_density = any(
            isinstance(target, nodes.Probability) and not target.is_discrete for target in targets
        )

    @cached_property
    def constrains_probabilities(self) -> bool:
        """Whether a hypothesis speaks of a probability."""
        return any(trees.has(side, nodes.Probability) for side in both_sides(self.claim.given))

    @property
    def may_hang_on_a_total(self) -> bool:
        """Whether the claim sums a probability; or has none, so that only a total can matter."""
        parts = [n for side in (self.claim.lhs, self.claim.rhs) for n in trees.walk(side)]
        is_summed = any(isinstance(fold, FOLDS) and _binds_an_outcome(fold) for fold in parts)
        return is_summed or not any(isinstance(part, nodes.Probability) for part in parts)

    @cached_property
    def first_styles(self) -> list[Style]:
        """All that a proved claim is tried on: four that differ much, and what it calls for."""
        styles = [
            Style((1, 1)),
            Style((0, 0), sign=-1),
            Style((1, 2), scale=SMALL, joint="alike"),
            Style((1, 1), long=LONG, scale=SMALL / 8),
        ]
        if self.claim.varying:
            styles.append(Style((0, 0), menu=(0,), whole=2))
        is_real = (trees.assumptions_of(head).get("real") for head in self.heads)
        if not all(is_real):
            styles.append(Style((1, 1), menu=COMPLEX))
        if self.largest > LONG[0]:
            wholes = (self.largest, self.largest + 1) if self.sizes else (None,)
            styles += [Style((0, 0), scale=SMALL / 8, bits=8192, whole=size) for size in wholes]
        return styles

    def styles(self) -> Iterator[Style]:
        """A style for each round, without end."""
        bits = min(256 + 4 * self.largest.bit_length(), MAX_BITS)
        for style in self._styles():
            if self.has_estimates or self.has_formula_for_a_density:
                style = replace(style, long=None, specials=(), menu=MODERATE, whole=None)
            yield replace(style, bits=bits if self.has_estimates else max(style.bits, bits))

    def _styles(self) -> Iterator[Style]:
        if not self.heads:
            yield from (Style((0, 0)), Style((0, 0), bits=MAX_BITS))
        yield from self.first_styles
        constants = [arithmetic.from_python(n) for n in self.numbers]
        near = [c * sign + shift for c in constants for sign in (1, -1) for shift in (-1, 0, 1)]
        longs = [(3, 7), (8, 20), (21, 70), (100, 300), (1000, 1500)]
        joints = ("mixture", "alike", "independent", "alike")
        for number in count():
            long = longs[number // 2 % len(longs)] if number % 2 else None
            specials = [(), (0, 1, -1), tuple(near), (), (*COMPLEX, -3)][number % 5]
            scale = [fmpq(1), SMALL / (long[1] if long else 1), fmpq(7)][number % 3]
            lengths = (0, 2) if long else (0, 2 + number % 7 // 2)
            bits = 8192 if number == 10 else 256
            yield Style(lengths, long, scale, specials, bits, joint=joints[number // 2 % 4])


def _is_estimated(node: sp.Basic) -> bool:
    if isinstance(node, sp.Integral | nodes.SequenceIntegral):
        return not trees.has(node, sp.DiracDelta)
    return isinstance(node, sp.Sum) and node.limits[0][2] is sp.oo


def _binds_an_outcome(fold: sp.Expr) -> bool:
    if isinstance(fold, nodes.Node):
        bound = {fold.over.sliced}
    else:
        bound = {limit[0] for limit in fold.limits}
    values = (n.value for n in trees.walk(fold) if isinstance(n, nodes.Event))
    return any(bound.intersection(trees.free(value)) for value in values)
