"""A record is the statement's value; older records are upgraded; the audit reads only records."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from nbutils.proof import (
    Eq,
    StepError,
    Sum,
    assume,
    index,
    integer,
    latex,
    lemmas,
    log,
    maximum,
    minimum,
    positive,
    real,
    recall,
    sequence,
    sqrt,
)
from nbutils.proof.statements import book
from nbutils.proof.statements.audit import audit
from nbutils.proof.statements.records import RECORD_MIME, VERSION, form, formula_in
from nbutils.proof.statements.upgrade import upgrade
from tests.proof.letters import a, b, c, j, record, s, step, t

HERE = Path(__file__).parent
LINES = (HERE / "records_of_version_2.jsonl").read_text(encoding="utf-8").splitlines()
SECOND = {stored["label"]: stored for stored in map(json.loads, LINES)}
# Version 2 marked each of these as proved.
FALSE = ["cancel", "zero", "middle-line", "outside-the-sum", "positive-there", "slope-of-p-log-p"]
NOTEBOOK = json.loads((HERE.parent / "project/released/records.json").read_text(encoding="utf-8"))
OUTPUTS = [out.get("data", {}) for cell in NOTEBOOK["cells"] for out in cell.get("outputs", ())]
FIRST = {data[RECORD_MIME]["label"]: data[RECORD_MIME] for data in OUTPUTS if RECORD_MIME in data}
r, x, u = positive("r"), real("x"), real("u")


@pytest.fixture(autouse=True)
def stored(monkeypatch):
    monkeypatch.setattr(book, "find_record", (FIRST | SECOND).get)


def test_a_record_gives_back_the_formula_that_it_was_printed_from():
    zero = assume("Zero", a, 0, label="zero")
    for statement in (lemmas.geometric_series, lemmas.jensen, step(a / b, 0, by=zero), zero):
        stored = json.loads(json.dumps(record(statement)))
        assert stored["version"] == VERSION and upgrade(stored) == stored
        formula = formula_in(stored)
        assert (formula, formula.steps) == (statement.formula, statement.formula.steps)


@pytest.mark.parametrize(
    "line",
    [maximum(b, a), maximum(a, 0), minimum(a, a), maximum(maximum(a, b), c), b * a + 0, log(r**1)],
    ids=latex,
)
def test_a_record_keeps_the_order_in_which_a_line_was_written(line):
    stored = record(assume("As written", x, line, label="written"))
    assert form(formula_in(stored)) == stored["form"]


@pytest.mark.parametrize("old", [*FIRST.values(), *SECOND.values()], ids=lambda old: old["label"])
def test_an_upgrade_keeps_what_was_printed(old):
    new = upgrade(old)
    assert new.keys() == record(lemmas.gibbs).keys() and new["version"] == VERSION
    assert all(new[field] == old[field] for field in old.keys() - {"trees"})
    assert r";\quad ".join(new["conditions"]) == old["condition"]


def test_a_later_version_is_refused():
    with pytest.raises(ValueError, match="later nbutils"):
        upgrade(record(lemmas.gibbs) | {"version": VERSION + 1})


def test_an_old_record_is_recalled_with_its_conditions_and_hypotheses():
    assert recall("gibbs").formula == lemmas.gibbs.formula
    assert record(recall("gibbs"))["form"] == SECOND["gibbs"]["form"]
    with pytest.raises(ValueError, match="rests on nought"):
        recall("rests").at(a=c)
    m = integer("m")
    i, w = index("i", 1, m), sequence("x", index("i", 1, m))
    with pytest.raises(StepError, match="> 0"):
        step(w[i], Sum(w[i], i), "at_most", by=recall("one-term").at(w=w[i]))


def test_an_old_record_holds_only_where_its_sides_have_values():
    assert r"b \ne 0" in record(recall("divide"))["conditions"]
    with pytest.raises(StepError, match="needs u != 0"):
        step(x, 0, given=Eq(x * u, 0), by=recall("divide").at(a=x, b=u, c=0))


def test_a_record_of_the_first_version_is_recalled_by_writing_it_out():
    from nbutils.chapters import letters
    from nbutils.proof import Product, p

    context, word = letters.x[1:t], letters.x[t]
    sides = p(context, given=word), Product(p(letters.x[j], given=word), j)
    written = recall("independence", *sides, standing="assumption")
    assert record(written)["form"] == upgrade(FIRST["independence"])["form"]
    with pytest.raises(ValueError, match="write the statement out"):
        recall("independence")


@pytest.mark.parametrize("label", FALSE)
def test_the_audit_catches_what_the_second_version_proved_falsely(label):
    assert audit(formula_in(upgrade(SECOND[label]))).fault
    with pytest.raises(ValueError, match="false as printed"):
        recall(label)


@pytest.mark.parametrize(
    ("make", "lost"),
    [
        (lambda: step(sqrt(r**2), r), "declared"),
        (lambda: step(log(r) * 0, 0), "declared"),
        (lambda: step(Sum(s[j] * 0 + 1, j), 1, "at_least"), "declared"),
        (lambda: step(a * b / b, a), "side_conditions"),
        (lambda: step(Sum(s[j] / s[j], j), t - 1), "side_conditions"),
        (lambda: step(sqrt(a) ** 2, a), "side_conditions"),
        (lambda: step(Sum(0 / s[j], j), 0), "side_conditions"),
        (lambda: step(a * x, a, "proportional", varying=a, given=x > 1), "given"),
        (lambda: step(s[j], Sum(s[j], j), "at_most", given=s[j] >= 0), "given"),
        (lambda: step(a, b, by=assume("Same", a, b)), "hypotheses"),
    ],
)
def test_the_audit_notices_each_kind_of_condition_missing(make, lost):
    formula = make().formula
    assert audit(formula) == ("", audit(formula).points) and audit(formula).points
    assert audit(replace(formula, **{lost: ()})).fault
