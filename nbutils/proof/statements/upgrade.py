"""Stored records, brought to today's format. No other code knows of the earlier formats.

Version 1 has only a statement's printed form. Version 2 adds the trees of its claim, but not those
of its steps, and takes every line to hold only where it has a value. Neither says its version.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.statements import rules
from nbutils.proof.statements.encoding import decode
from nbutils.proof.statements.formula import Formula, Line
from nbutils.proof.statements.letters import indices_in, is_constant, parts_of, restricted
from nbutils.proof.statements.records import VERSION, trees_of
from nbutils.proof.syntax import nodes
from nbutils.proof.syntax.claims import Hypothesis
from nbutils.proof.syntax.relations import BY_OP
from nbutils.proof.syntax.replacing import replaced


def upgrade(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record of a statement or of a check. What it printed stays as it was."""
    version = record.get("version", 0)
    if version > VERSION:
        raise InputError(f"{record['label']!r} was recorded by a later nbutils: upgrade this one")
    if version == VERSION:
        return dict(record)
    if "summary" in record:
        summary = record["summary"].replace("off by up to", "largest error")
        return {
            "standing": "",
            "unchecked": False,
            **record,
            "summary": summary,
            "version": VERSION,
        }
    conditions = re.split(r";\s*\\quad\s*", record["condition"]) if record["condition"] else []
    words = (record[name] for name in ("label", "standing", "title", "citation"))
    trees = (stored := record.get("trees", "")) and _trees(stored, *words)
    return {"conditions": conditions, **record, "trees": trees, "version": VERSION}


@lru_cache(maxsize=1024)
def _trees(stored: str, label: str, standing: str, title: str, citation: str) -> str | None:
    """The claim, with the conditions that it printed and those under which it has a value."""
    claims, varying, given, premises, needs, _ = decode(stored)
    lines = tuple(Line(*claim) for claim in claims)
    behind: dict[tuple[str, str], list[Line]] = {}
    for name, kind, fact in premises if standing == "proved" else ():
        behind.setdefault((name, kind), []).append(_line(fact))
    hypotheses = [Formula(*names, tuple(lines)) for names, lines in behind.items()]
    hypotheses = [rules.stated(one, restricted(*one.sides)) for one in hypotheses]
    formula = Formula(label, standing, lines, varying, given, hypotheses=tuple(hypotheses))
    formula = replace(formula, title=title, citation=citation)
    kept = needs if standing == "proved" else restricted(*formula.sides)
    return trees_of(rules.stated(formula, kept))


def _line(fact: Hypothesis) -> Line:
    """A stored premise. Its constant may depend on any index for which it was not stated."""
    stated = [index for index, _, _ in fact.limits]
    fixed = [index for index, _, _ in indices_in(fact.lhs, fact.rhs) if index not in stated]
    rhs = fact.rhs
    for constant in (n for n in parts_of(nodes.Apply, rhs) if is_constant(n.head)):
        wider = nodes.Apply(constant.head, sp.Tuple(*constant.shown, *fixed), sp.Tuple())
        rhs = replaced(rhs, {constant: wider})
    return Line(fact.lhs, BY_OP[fact.op].name, rhs, fact.general)
