"""Putting expressions for the letters of a lemma, and collecting what must then be proved."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.errors import NotationError
from nbutils.proof.printing.latex import latex
from nbutils.proof.printing.pieces import name_of
from nbutils.proof.statements import definitions, letters
from nbutils.proof.statements.letters import (
    free_in,
    indices_in,
    is_index,
    is_number,
    limits_in,
    new_index,
    parts_of,
)
from nbutils.proof.syntax import nodes, notation, symbols, trees
from nbutils.proof.syntax.claims import Hypothesis
from nbutils.proof.syntax.replacing import BINDERS, rebuilt, replaced
from nbutils.proof.syntax.terms import Term, expression, unwrap
from nbutils.proof.syntax.trees import Name

#: The letters that are bound around a part, each with what stands for it now.
Scope = dict[sp.Basic, sp.Basic]
OVER_SEQUENCES = nodes.SequenceSum | nodes.SequenceIntegral


@dataclass(frozen=True)
class Template:
    """What stands for a letter: `body`, as a function of `formals`."""

    formals: tuple[sp.Expr, ...]
    body: sp.Expr

    @property
    def brings(self) -> set[Name]:
        """The letters that it depends on otherwise than through its arguments."""
        entries = [formal for formal in self.formals if isinstance(formal, nodes.Entry)]
        rest = replaced(self.body, {e: definitions.stand_in(e, k) for k, e in enumerate(entries)})
        own = {getattr(formal, "sliced", formal) for formal in self.formals}
        return {*trees.free(rest), *letters.sizes_in(rest)} - own

    def at(self, arguments: list[sp.Expr]) -> sp.Expr:
        changes = {a: b for a, b in zip(self.formals, arguments, strict=True) if a != b}
        if slices := [formal for formal in changes if isinstance(formal, nodes.Each)]:
            raise InputError(f"a formula in {slices[0]} cannot be applied to another sequence")
        return replaced(self.body, changes)


class Substitution:
    """One choice of values for the letters of `sides`.

    Attributes:
        replaced: The letters that are given a value.
        brought: The letters of those values.
        owed: That each value is of its letter's kind, and meets its declaration if that is listed.
    """

    def __init__(
        self,
        values: Mapping[Any, Any],
        sides: list[sp.Expr],
        varying: tuple[sp.Expr, ...] = (),
        declared: Collection[Name] = (),
    ) -> None:
        self.sides, self.declared, self.owed = sides, declared, list[Hypothesis]()
        self.templates: dict[Name, Template] = {}
        self.domains: dict[Name, tuple[sp.Basic, ...]] = {}
        self.distributions: dict[Name, symbols.Distribution] = {}
        named = {self._letter(key): (key, value) for key, value in values.items()}
        bound = {index for index, *_ in limits_in(*sides)}
        for letter in [letter for letter in named if letter in bound]:
            value = named[letter][1]
            is_range = isinstance(value, tuple | list) or _is_domain(unwrap(value))
            if letter not in free_in(*sides) or is_range and self._is_only_a_label(letter, named):
                self._take_domain(letter, named.pop(letter)[1], named)
        for letter, (key, value) in named.items():
            self._take(letter, key, value)
        sizes = [size for index in self.domains for size in free_in(*index.span)]
        self.replaced = [*self.templates, *self.distributions, *sizes]
        self.brought = {letter for old in self.replaced for letter in self._brings(old)}
        self._refuse_what_moves(varying)
        # An index that is also free runs over its new range there too.
        self.scope = self._bind([k for k in indices_in(*sides) if k[0] in self.domains], {})[1]
        for letter in filter(is_number, self.templates):
            self._owe(letter, self.templates[letter].body, {})

    def _letter(self, key: Any) -> Any:
        if isinstance(key, str):
            found = [v for k, v in letters_by_name(self.sides).items() if k == plain_name(key)]
        else:
            tree = getattr(key, "symbol", None) or unwrap(key)
            found = [s for s in every_letter(self.sides) if s == trees.head_of(tree)]
        if not found:
            names = ", ".join(letters_by_name(self.sides))
            raise InputError(f"{key} is not a letter of this statement, whose letters are {names}")
        return found[0]

    def _is_only_a_label(self, index: Name, named: Mapping[Any, Any]) -> bool:
        """Whether the index only tells apart the entries of what is replaced, of any number."""
        span: tuple[sp.Expr, ...] = trees.span_of(index) or ()
        sizes = free_in(*span)
        if len(sizes) != 1 or (least := letters.span_of(sizes[0])) is None or sizes[0] in named:
            return False
        count = (span[1] - span[0] + 1 - sizes[0]).expand()
        if not count.is_Integer or least[1] is not sp.oo or count + least[0] not in (0, 1):
            return False

        def is_blind(tree: sp.Basic) -> bool:
            if tree.args and trees.head_of(tree) in named:
                return trees.arguments_of(tree) == (index,)
            if isinstance(tree, sp.Sum | sp.Product) and tree.limits == ((index, *span),):
                return is_blind(tree.function)
            return all(map(is_blind, tree.args)) if tree.args else sizes[0] not in trees.free(tree)

        return all(map(is_blind, self.sides))

    def _take_domain(self, index: Name, value: Any, named: Mapping[Any, Any]) -> None:
        if not self._is_only_a_label(index, named):
            raise InputError(
                f"{index} can run over something else only if each sequence that it indexes is "
                "replaced, and its range matters nowhere else: give its ends new values instead"
            )
        is_one = not isinstance(value, tuple | list) or (
            len(value) == 3 and not all(_is_domain(unwrap(part)) for part in value)
        )
        parts = [value] if is_one else value
        self.domains[index] = domain = tuple(
            part.tree if _sliced(getattr(part, "tree", None)) else notation.limit_of(part)
            for part in parts
        )
        for part in domain:
            low, high = part[1:] if isinstance(part, sp.Tuple) else _values_of(part)
            if high.is_infinite or low.is_infinite:
                raise InputError(f"{index} has a finite range, so it cannot run up to {high}")
            self.owed.append(Hypothesis(high, ">=", low))

    def _take(self, letter: Name, key: Any, value: Any) -> None:
        uses = letters.occurrences(letter, *self.sides)
        if uses and isinstance(uses[0], nodes.Probability):
            if not isinstance(value, symbols.Distribution):
                raise NotationError(f"only a distribution can stand for the distribution {letter}")
            self.distributions[letter] = value
            return
        outcomes = (event.variable for event in parts_of(nodes.Event, *self.sides))
        if letter in outcomes and not is_number(letter):
            raise InputError(f"{letter} is a random variable here, and cannot be replaced")
        pattern = unwrap(key) if isinstance(key, sp.Basic) and uses else None
        if isinstance(value, symbols.Sequence):
            value = value.__getitem__
        is_called = callable(value) and not isinstance(value, sp.Basic)
        formals = self._formals(letter, [pattern] if pattern and pattern.args else uses, is_called)
        if is_called:
            hidden = getattr(uses[0], "hidden", ()) if uses else ()
            value = value(*map(Term, formals[: len(formals) - len(hidden)]))
        body, shape = expression(value), trees.shape_of(uses[0]) if uses else ()
        if len(trees.shape_of(body)) == len(shape) + 1 and len(formals) == 1:
            body = nodes.Component(body, formals[0])
        if not trees.same_shape(trees.shape_of(body), shape):
            raise InputError(f"cannot put {Term(body)} for {letter}: their shapes differ")
        self.templates[letter] = Template(formals, body)

    def _formals(self, letter: Name, uses: list[sp.Basic], may_invent: bool) -> tuple[sp.Expr, ...]:
        """The arguments in which the letter's value is written: those that the lemma gives it."""
        if not uses:
            return ()
        for arguments in sorted(
            map(trees.arguments_of, uses), key=lambda a: not all(map(is_index, a))
        ):
            if arguments and arguments[0] in self.domains:
                parts = self.domains[arguments[0]]
                return tuple(part[0] if isinstance(part, sp.Tuple) else part for part in parts)
            if all(map(_is_formal, arguments)) and len(set(arguments)) == len(arguments):
                return arguments
        if may_invent and not any(map(trees.shape_of, arguments)):
            return tuple(sp.Symbol(f"#{place}", real=True) for place in range(len(arguments)))
        raise InputError(f"name the arguments of {letter} in the key, as in {{{letter}(a): a**2}}")

    def _brings(self, letter: Name) -> set[Name]:
        if letter in self.distributions:
            value = self.distributions[letter]
            return {value.symbol, *free_in(*value.hidden)}
        return self.templates[letter].brings if letter in self.templates else set()

    def _refuse_what_moves(self, varying: tuple[sp.Expr, ...]) -> None:
        """What a slope or a constant holds still must stay so; what moves may only be renamed."""
        slopes = parts_of(sp.Derivative, *self.sides)
        targets = [*varying, *(by for slope in slopes for by, _ in slope.variable_count)]
        moving: list[Name] = [trees.moved_by(target) for target in targets]
        moving += [n.over.sliced for n in parts_of(OVER_SEQUENCES, *self.sides)]
        for letter in moving:
            new = self.templates[letter].body if letter in self.templates else letter
            if letter in self.replaced and new != letter:
                if not is_number(new) or new in free_in(*self.sides) or new.is_integer:
                    raise InputError(f"{letter} varies here, so only a new letter can stand for it")
            elif letter in self.distributions and self.distributions[letter].symbol != letter:
                raise InputError(f"{letter} varies here, and cannot be replaced")
            for other in self.replaced:
                if other != letter and new in self._brings(other):
                    raise InputError(f"{other} is free of {letter} here, so its value must be too")

    def _owe(self, letter: Name, value: sp.Expr, scope: Scope) -> None:
        limits = [(i, *i.span) for i in scope.values() if isinstance(i, nodes.Ranged)]
        general = [i for i in scope.values() if not isinstance(i, nodes.Ranged)]
        general += [node.over.sliced for node in parts_of(OVER_SEQUENCES, *self.sides)]
        if letter not in self.declared and letters.can_be_bare(letter, self.sides):
            letter = letters.bare(letter, [letter])
        # A value of a letter of no particular kind still has to be a value.
        for lhs, op, rhs in [*letters.declared_of(letter, value)] or [(value, "==", value)]:
            fact = Hypothesis(lhs, op, rhs if op == "==" else self.tree(rhs))
            self.owed.append(letters.for_every(fact, limits, dict.fromkeys(general)))

    def tree(self, tree: sp.Basic, scope: Scope | None = None) -> sp.Basic:
        scope = self.scope if scope is None else scope
        head = trees.head_of(tree)
        if tree in scope:
            return scope[tree]
        if is_number(tree):
            if tree in self.templates:
                return self.templates[tree].body
            span = tuple(self.tree(end, scope) for end in trees.span_of(tree) or ())
            if span == (trees.span_of(tree) or ()):
                return tree
            if is_index(tree):
                return nodes.Ranged.declare(tree.name, {"integer": True}, span=span, role=tree.role)
            raise InputError(f"the range of {tree} would change: give {tree} a value too")
        if head in self.templates:
            return self._applied(tree, scope)
        if isinstance(tree, nodes.Event):
            return rebuilt(
                tree, [tree.variable, self.tree(tree.where, scope), self.tree(tree.value, scope)]
            )
        if isinstance(tree, BINDERS) and all(len(limit) == 3 for limit in tree.args[1:]):
            return self._fold(tree, scope)
        if isinstance(tree, sp.Limit):
            body, symbol, point, side = tree.args
            new = sp.Symbol(f"{symbol.name}'", **symbol.assumptions0)
            inner = self.tree(body, {**scope, symbol: new})
            return rebuilt(tree, [inner, new, self.tree(point, scope), side])
        if isinstance(tree, sp.Subs | sp.Integral):
            raise InputError(f"cannot put values into {Term(tree)}: write it with both ends")
        parts = [self.tree(part, scope) for part in tree.args]
        if head in self.distributions and tree.args:
            value = self.distributions[head]
            if tree.hidden:
                raise InputError(f"{head} has parameters, and cannot be replaced")
            parts = [value.symbol, *parts[1:3], sp.Tuple(*value.hidden)]
        new = rebuilt(tree, parts)
        return _counted_up(new) if new is not tree and isinstance(new, sp.Add) else new

    def _applied(self, tree: sp.Basic, scope: Scope) -> sp.Expr:
        head, arguments = trees.head_of(tree), trees.arguments_of(tree)
        template = self.templates[head]
        if arguments and arguments[0] in self.domains:
            value = template.at([scope.get((arguments[0], f), f) for f in template.formals])
        else:
            value = template.at([self.tree(argument, scope) for argument in arguments])
        self._owe(head, value, scope)
        return value

    def _fold(self, tree: sp.Basic, scope: Scope) -> sp.Basic:
        body, *bounds = tree.args
        limits, inner = self._bind(reversed(bounds), scope, type(tree))
        body = self.tree(body, inner)
        if bounds[0][0] not in self.domains:
            new = rebuilt(tree, [body, *reversed(limits)])
            return nodes.slice_of(whole, *new.span) if (whole := _sliced(new)) else new
        fold = notation.Sum if isinstance(tree, sp.Sum) else notation.Product
        return fold(
            body, *(part if isinstance(part, sp.Tuple) else Term(part) for part in limits)
        ).tree

    def _bind(
        self, limits: Iterable[trees.Limit], scope: Scope, kind: type = sp.Sum
    ) -> tuple[list[sp.Basic], Scope]:
        """The limits with new letters, which nothing can capture, and the scope inside them."""
        scope, found = dict(scope), []
        for index, *ends in limits:
            outer: dict[sp.Basic, sp.Basic] = {}
            for part in self.domains.get(index, [(index, *(self.tree(e, scope) for e in ends))]):
                if isinstance(part, nodes.Each):
                    if part.sliced in {*self.brought, *scope.values(), *free_in(*self.sides)}:
                        raise InputError(f"{part.sliced} is summed over, and is also free")
                    scope[index, part.sliced] = part.sliced
                    found.append(part)
                    continue
                old, low, high = part[0], *(replaced(end, outer) for end in part[1:])
                name = old.name
                while name in {
                    s.name for s in (*self.brought, *scope.values(), *free_in(*self.sides))
                }:
                    name += "'"
                new = (
                    sp.Symbol(name, real=True)
                    if kind is sp.Integral
                    else new_index(name, low, high)
                )
                new = old if name == old.name and (low, high) == trees.span_of(old) else new
                scope[(index, old) if index in self.domains else index] = outer[old] = new
                found.append(sp.Tuple(new, low, high))
        return found, scope

    def hypothesis(self, fact: Hypothesis) -> Hypothesis:
        own = {letter: letter for letter in filter(is_number, fact.general)}
        limits, scope = self._bind(fact.limits, self.scope | own)
        ranges = tuple(tuple(limit) for limit in limits if isinstance(limit, sp.Tuple))
        general = tuple(limit.sliced for limit in limits if isinstance(limit, nodes.Each))
        lhs, rhs = self.tree(fact.lhs, scope), self.tree(fact.rhs, scope)
        return Hypothesis(lhs, fact.op, rhs, ranges, (*fact.general, *general))

    def __str__(self) -> str:
        """What stands for each letter, as LaTeX."""
        uses = {old: letters.occurrences(old, *self.sides) or [old] for old in self.templates}
        pairs = [(latex(uses[old][0]), latex(new.body)) for old, new in self.templates.items()]
        pairs += [(name_of(old), name_of(new.symbol)) for old, new in self.distributions.items()]
        return r",\ ".join(f"{old} = {new}" for old, new in pairs)

    def refuse_stale_sizes(self, *results: sp.Basic) -> None:
        """A letter that remains would keep the old size in its declaration."""
        for size in letters.sizes_in(*self.sides):
            is_changed = size in self.replaced and self.templates.get(size) != Template((), size)
            if is_changed and size in letters.sizes_in(*results):
                raise InputError(f"{size} is the size of a vector or a variable, and is fixed")


def plain_name(name: str) -> str:
    return name.replace("\\", "").replace("{", "").replace("}", "")


def every_letter(sides: list[sp.Expr]) -> list[Name]:
    bound = (index for index, *_ in limits_in(*sides))
    return list(dict.fromkeys([*free_in(*sides), *bound]))


def letters_by_name(sides: list[sp.Expr]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for letter in every_letter(sides):
        found.setdefault(plain_name(str(letter)), letter)
    return found


def _sliced(tree: object) -> nodes.Sequence | None:
    return getattr(tree, "sliced", None)


def _is_domain(tree: sp.Basic) -> bool:
    return is_index(tree) or isinstance(tree, nodes.Each)


def _is_formal(argument: sp.Basic) -> bool:
    if whole := _sliced(argument):
        return argument.span == whole.positions
    return is_number(argument) or isinstance(argument, nodes.Entry)


def _values_of(run: nodes.Each) -> nodes.Span:
    if run.sliced is None or run.sliced.values is None:
        raise NotationError(f"a sum runs over a slice of discrete values, and not over {Term(run)}")
    return run.sliced.values


def _counted_up(total: sp.Add) -> sp.Expr:
    """n + 1 - 1 as n. Only a sum of whole numbers and plain letters is worked out."""
    parts = list(trees.walk(total))
    if not all(
        isinstance(p, sp.Add) or p.is_Integer or is_number(p) or _is_minus(p) for p in parts
    ):
        return total
    number, rest = total.doit().expand().as_coeff_Add()
    ordered = sorted(sp.Add.make_args(rest) if rest else (), key=_is_minus)
    return trees.as_written(sp.Add, (*ordered, *([number] if number else [])))


def _is_minus(tree: sp.Basic) -> bool:
    return isinstance(tree, sp.Mul) and len(tree.args) == 2 and tree.args[0] == -1
