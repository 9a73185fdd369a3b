"""A derivative, a constant or a sum holds every other letter still: no hypothesis may tie one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import sympy as sp

from nbutils.proof.printing.plain import plain_text
from nbutils.proof.statements.consistency import culprit_among
from nbutils.proof.statements.definitions import changes, name_and_arguments, ties_down
from nbutils.proof.statements.formula import Formula, has_constant
from nbutils.proof.statements.letters import (
    free_in,
    is_index,
    is_number,
    is_whole,
    occurrences,
    parts_of,
    sizes_in,
)
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Hypothesis, both_sides
from nbutils.proof.syntax.relations import WITH_A_CONSTANT
from nbutils.proof.syntax.replacing import BINDERS
from nbutils.proof.syntax.trees import Name

#: For each letter, entry or slice that moves, the names that are held still meanwhile.
Held = dict[sp.Basic, set[Name]]


def overlooked(formula: Formula, others: Sequence[Hypothesis] = ()) -> Iterator[str]:
    """In words, each dependence that the formula overlooks: by its own premises, or by `others`."""
    own = (one for one in formula.hypotheses if not one.is_result)
    facts = [*formula.given, *(fact for one in own for fact in one.facts)]
    named = [*formula.premises, *others]
    namings = [fact for fact in dict.fromkeys(named) if name_and_arguments(fact.lhs)[0] is not None]
    sizes = sizes_in(*formula.everything)
    for one in (formula, *formula.hypotheses):
        for mover, names in _held_still(one).items():
            if mover in sizes:
                yield f"lets {mover} vary, but the size of a vector or a variable is fixed"
            yield from _ties(mover, names, list(dict.fromkeys([*facts, *namings])))
        # "For all a" hides no slope, so only a name that is said to be a formula in a is at fault.
        for claim in one.claims if one.standing != "proved" else ():
            for letter in filter(is_number, claim.general):
                yield from _ties(letter, set(free_in(claim.lhs, claim.rhs)) - {letter}, namings)


def _held_still(formula: Formula) -> Held:
    """The letter that moves is held too, wherever another of its entries is read."""
    loose = (line for line in formula.lines if line.relation in WITH_A_CONSTANT)
    bodies = [(v, side) for side in both_sides(loose) for v in formula.varying]
    held: Held = {}
    for mover, body in (*bodies, *movers_in(*formula.shown)):
        # Every hypothesis is about each value of its indices, so none can be tied to an index.
        if not is_index(mover):
            alone = [trees.moved_by(mover)] if {*_entries(mover, body)} <= {mover} else []
            held.setdefault(mover, set()).update(set(trees.free(body)).difference(alone))
    return held


def _entries(mover: sp.Basic, *sides: sp.Basic) -> list[sp.Basic]:
    """Each entry that is read of the sequence, function or vector of which `mover` is one."""
    whole, shape = trees.whole_of(mover), trees.shape_of(mover)
    if not isinstance(whole, nodes.Entry | nodes.Apply):
        return []
    own = [e for e in parts_of(sp.Expr, *sides) if trees.whole_of(e) == whole]
    others = [use for use in occurrences(trees.head_of(whole), *sides) if use != whole]
    return [entry for entry in own if trees.shape_of(entry) == shape] + others


def movers_in(*sides: sp.Basic) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    """What moves in each sum, vector, integral, slope and limit, with the body that it moves in."""
    for node in parts_of((*BINDERS, sp.Derivative), *sides):
        body, *limits = node.args
        yield from ((mover, body) for mover, *_ in limits)
    for node in parts_of(sp.Limit | nodes.SequenceSum | nodes.SequenceIntegral, *sides):
        body, mover, *_ = node.args
        yield mover, body


def _ties(mover: sp.Basic, held: set[Name], facts: list[Hypothesis]) -> Iterator[str]:
    """Follow the change of `mover` from fact to fact, until it reaches a name that is held."""
    if not any(trees.moved_by(mover) in fact.free for fact in facts):
        return
    equations = [f for f in facts if f.op == "=="] + _tight(facts)
    moving = [mover]
    for cause in moving:
        for fact in list(equations):
            if dependents := _dependents(fact, cause):
                equations.remove(fact)
            for name in dependents:
                is_other = name != trees.moved_by(mover)
                if name in held and (is_other or cause == mover):
                    who = name if is_other else f"the rest of {name}"
                    yield (
                        f"treats {who} as free of {plain_text(mover)}, on which "
                        f"{str(fact).replace('==', '=')} makes it depend: declare {who} as a "
                        "function with that among its arguments, or in its depends_on="
                    )
                moving += [name] if is_other else []


def _tight(facts: list[Hypothesis]) -> list[Hypothesis]:
    """Inequalities that cannot all be strict leave no room to move, and are equations."""
    weak = [fact for fact in facts if fact.op in (">=", "<=")]
    strict = [replace(fact, op=fact.op[0]) if fact in weak else fact for fact in facts]
    return weak if weak and culprit_among(strict, least=1) is not None else []


@lru_cache(maxsize=4096)
def _dependents(fact: Hypothesis, mover: sp.Basic) -> list[Name]:
    """The names that must change with `mover` if the fact is to go on holding.

    That is the name on its left, if there is one. Otherwise it may be any that does not have
    `mover` among its arguments, and that the fact does not hold still itself.
    """
    sides, letter = (fact.lhs, fact.rhs), trees.moved_by(mover)
    if not ties_down(fact, mover):
        return []
    is_loose = has_constant(fact)  # then the constant takes up all but a change of the name
    is_log = is_loose and isinstance(fact.lhs, sp.log)
    subject = name_and_arguments(fact.lhs.args[0] if is_log else fact.lhs)[0]
    if subject not in (None, letter) and not changes(fact.lhs, mover):
        return [subject]
    if is_loose:
        return []
    inside = free_in(*(body for by, body in movers_in(*sides) if by == mover))
    # A total ties no entry to another, and a length or a position does not follow a real number.
    entries = _entries(mover, *sides)
    single = [e for e in entries if subject == letter or set(trees.free(e)) <= {*free_in(*sides)}]
    counts = is_number(letter) and is_whole(letter)
    return [letter] * (len(single) > 1 and letter not in inside) + [
        name
        for name in free_in(*sides)
        if name in fact.free and name != letter and name not in inside
        if counts or name in sides or not is_whole(name)
        if not any(changes(use, mover) for use in occurrences(name, *sides))
    ]
