"""Text, dictionaries, sets, dates and tables, as arguments and as answers."""

import json
import subprocess
import sys
from collections import Counter, namedtuple
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import support
from labkit.attempt import StoredCheck, attempt, store
from labkit.checking.check import Case, Check, KnownMistake, Outcome, Part, Terms
from labkit.checking.forms import form_of, has_form
from labkit.checking.values import MAX_ITEMS, Opaque, decode, encode
from labkit.running.left_out import Error, LeftOut, Needed

DAYS = pd.date_range("2024-03-30", periods=3)
EVERY_DTYPE = pd.DataFrame(
    {
        "float": [0.5, np.nan, 2.0],
        "int": [1, 2, 3],
        "bool": [True, False, True],
        "text": ["a", np.nan, "é"],
        "mixed": [1, "a", (2, 3)],
        "date": [DAYS[0], pd.NaT, DAYS[2]],
        "zoned": DAYS.tz_localize(ZoneInfo("Europe/Paris")),
        "duration": DAYS - DAYS[0],
        "category": pd.Categorical(["b", None, "a"], ["b", "a", "c"], ordered=True),
        "bins": pd.cut([1, 5, 9], [0, 4, 10]),
        "month": DAYS.to_period("M"),
        "Int64": pd.array([1, None, 3], "Int64"),
        "boolean": pd.array([True, None, False], "boolean"),
        "string": pd.array(["a", None, "b"], "string"),
    }
)
FRAMES = [
    EVERY_DTYPE,
    EVERY_DTYPE.set_index(["text", "date"]),
    EVERY_DTYPE.set_index(DAYS),
    EVERY_DTYPE.groupby("bins", observed=False)[["int", "float"]].agg(["sum", "mean"]),
    EVERY_DTYPE[["int", "int"]],
    EVERY_DTYPE[["int", "text"]][:0],
    EVERY_DTYPE[[]],
]
SALES = pd.DataFrame({"city": ["Oslo", "Rome", "Bern"], "price": [1.0, 2.0, 3.0]})
PRICES = SALES.set_index("city")["price"]

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-3, 3),
    st.floats(),
    st.text("aA ", max_size=2),
    st.dates(),
    st.datetimes(),
    st.timedeltas(),
    st.sampled_from([pd.NA, pd.NaT, DAYS[0], np.datetime64("2024-01"), np.timedelta64(1, "D")]),
)
keys = scalars | st.tuples(scalars, scalars) | st.frozensets(st.integers(0, 3), max_size=2)
cells = st.lists(st.none() | st.floats(-2, 2) | st.text("aA", max_size=1), min_size=2, max_size=2)
labels = st.sampled_from([[0, 1], [1, 0], [3, 7], ["a", "b"], ["a", "a"]])
values = st.recursive(
    st.one_of(
        scalars,
        st.sets(st.integers(0, 3) | st.text("aA", max_size=1), max_size=3),
        st.lists(st.text("ab", max_size=2), max_size=2).map(np.array),
        st.builds(pd.Series, cells, labels),
        st.builds(pd.DataFrame, st.dictionaries(st.sampled_from("xy"), cells), labels),
        st.sampled_from(FRAMES),
        st.sampled_from([column.array for _, column in EVERY_DTYPE.items()]),
        st.sampled_from([frame.index for frame in FRAMES]),
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=3,
)


def through_json(value):
    return decode(json.loads(json.dumps(encode(value))))


def through_msgpack(value):
    return decode(msgspec.msgpack.decode(msgspec.msgpack.encode(encode(value))))


def check_of(cases, loose=False, mistakes=()):
    return Check(
        id="f",
        number=1,
        title="f",
        points=1,
        names=("f",),
        parameters=("x",) if cases[0].args else (),
        parts=(Part("r", loose=loose),),
        cases=cases,
        mistakes=list(mistakes),
        needs=(),
        hints=(),
        guessable=False,
        lab=Terms(("f",), ("numpy", "pandas"), 600, 600),
    )


Told = namedtuple("Told", "right message")


def verdict_on(got, expected, loose=False, hidden=False):
    case = Case((1,), through_json(expected), name="f", hidden=hidden)
    return Told(*support.verdict_on(check_of([case], loose), {"f": lambda x: got}))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(values, st.sampled_from([through_json, through_msgpack]))
def test_any_value_is_still_right_after_crossing(value, cross):
    crossed = cross(value)
    assert json.dumps(encode(cross(crossed))) == json.dumps(encode(crossed))
    assert verdict_on(value, crossed).right


@pytest.mark.parametrize("cross", [through_json, through_msgpack])
@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_arrives_as_it_was(frame, cross):
    pd.testing.assert_frame_equal(cross(frame), frame)


def test_keys_and_members_keep_their_types():
    moment = datetime(2024, 7, 1, 12, tzinfo=ZoneInfo("Asia/Tokyo"))
    value = {1: {"b", "a"}, "1": timedelta(1), (1, "a"): moment, date(2024, 1, 1): frozenset([2])}
    assert through_json(value) == through_msgpack(value) == value
    assert encode({8, 0}) == encode({0, 8})


def test_a_stored_check_passes_a_usable_frame():
    def f(x):
        return x.groupby(x["date"].dt.month)["text"].first().str.upper()

    check = check_of([Case((EVERY_DTYPE,), f(EVERY_DTYPE), name="f")])
    loaded = StoredCheck(store(check), {}).load()
    assert attempt(loaded, {"f": f}).right
    assert "f(x) with x of shape (3, 14)" in support.verdict_on(loaded, {"f": lambda x: len(x)})[1]


@pytest.mark.parametrize(
    ("got", "expected", "loose"),
    [
        (" YES ", "yes", True),
        ([1, np.nan], np.array([1, np.nan]), False),
        (Counter("aab"), {"b": 1, "a": 2.000001}, False),
        ({"a": 1}.keys(), ["a"], False),
        (SALES["city"].unique(), ("Oslo", "Rome", "Bern"), False),
        (SALES.columns, np.array(["city", "price"]), False),
        (PRICES, np.array([1, 2, 3]), False),
        (DAYS[0], date(2024, 3, 30), False),
        (PRICES.astype(int).rename("p").rename_axis("c"), PRICES, False),
        (SALES.astype({"city": "category"}), SALES, False),
        (PRICES[::-1], PRICES, True),
        (SALES[["price", "city"]][:0:-1].reset_index(drop=True), SALES[1:], True),
    ],
)
def test_right_answers(got, expected, loose):
    assert verdict_on(got, expected, loose).right


WRONG = [
    ("Oslo", "Rome", "r is not the right text"),
    ("oslo", "Oslo", "only in capital letters"),
    ("3", 3, "r is text, but it should be a single number"),
    (1.0, np.inf, "r has the wrong value"),
    (["Oslo", "Bern"], ["Oslo", "Rome"], "r[1] is not the right text"),
    (["Rome", "Oslo"], ["Oslo", "Rome"], "the right items in another order"),
    ({"1": 2}, {1: 2}, "lacks the key 1."),
    ({"Oslo": 1, "Rome": 2}, {"Oslo": 1}, "a key too many: 'Rome'"),
    ({"Oslo": [1, 2]}, {"Oslo": [1, 3]}, "r['Oslo'] has the right shape, but wrong values"),
    ({"Oslo"}, {"Oslo", "Rome"}, "lacks the item 'Rome'"),
    (["Oslo"], {"Oslo"}, "r is a list of 1 item, but it should be a set"),
    (PRICES.to_numpy(), PRICES, "but it should be a Series of 3 rows"),
    (PRICES[:2], PRICES, "lacks the row 'Bern'"),
    (PRICES[::-1], PRICES, "the right rows in another order"),
    (PRICES * 2, PRICES, "always 2 times the right value"),
    (SALES["price"], PRICES, "the right values, but other row labels"),
    (SALES[["city"]], SALES, "lacks the column 'price'"),
    (SALES[["price", "city"]], SALES, "the right columns in another order"),
    (SALES[::-1].reset_index(drop=True), SALES, "the right rows in another order"),
    (SALES[:2], SALES, "a DataFrame of 2 rows and 2 columns, but it should be a DataFrame of 3"),
    (SALES.replace(2.0, 5.0), SALES, "In row 1, column 'price', r has the wrong value"),
]


@pytest.mark.parametrize(("got", "expected", "words"), WRONG)
def test_wrong_answers_are_explained_and_hidden_ones_not_shown(got, expected, words):
    assert words in verdict_on(got, expected).message
    hidden = verdict_on(got, expected, hidden=True)
    assert not hidden.right
    assert not any(word in hidden.message for word in ("Oslo", "Rome", "Bern", "price", "yours"))


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (SALES.assign(price=[2.0, 1.0, 3.0]), SALES),
        (PRICES.set_axis(PRICES.index[::-1]), PRICES),
        (pd.Series([5, 6], [0, 1]), pd.Series([6, 5], pd.Index([0, 1], name="class"))),
    ],
)
def test_loose_keeps_values_with_their_rows(got, expected):
    assert not verdict_on(got, expected, loose=True).right


@settings(max_examples=300, derandomize=True, deadline=None)
@given(values, values, st.booleans(), st.booleans())
def test_any_pair_gets_a_verdict_that_does_not_contradict_itself(got, expected, loose, hidden):
    verdict = verdict_on(got, expected, loose, hidden)
    assert verdict.right != bool(verdict.message)
    mine, but, wanted = verdict.message.partition("\n")[0].partition(", but it should be ")
    assert not (but and mine.endswith(f" is {wanted.partition('.')[0]}"))
    assert not verdict.right or has_form(through_json(got), form_of(expected), loose)


@pytest.mark.parametrize(
    ("one", "other"),
    [("a", "b"), ({"a": 1}, {"a": 2}), ({1}, {2}), (SALES, SALES[:2]), (PRICES, SALES["price"])],
)
def test_a_constant_earns_nothing_and_a_declared_mistake_is_named(one, other):
    swapped = KnownMistake(
        "swapped", "Swapped.", "", False, False, [[Outcome(other), Outcome(one)]]
    )
    check = check_of([Case((0,), one, name="f"), Case((1,), other, name="f")], mistakes=[swapped])
    assert attempt(check, {"f": lambda x: one}).passed == [[False], [False]]
    assert attempt(check, {"f": lambda x: [other, one][x]}).mistake == "swapped"


def test_what_was_left_out_is_needed_wherever_it_is():
    held = np.empty(1, object)
    held[0] = missing = LeftOut(Error("NameError"))
    for value in ({1: missing}, {1: missing}.values(), held, pd.Series(held, dtype=object)):
        with pytest.raises(Needed):
            encode(value)


def test_text_counts_towards_the_size():
    assert isinstance(through_json(["a" * MAX_ITEMS] * 9), Opaque)


@pytest.mark.parametrize(
    "data",
    [
        {"array": ["a"], "shape": [1], "kind": "O"},
        {"texts": ["a" * 10_000, *[""] * 10_000], "shape": [-1], "padded": True},
        {"pandas": ["nullable", [1], "Sparse[int]"]},
        {"pandas": ["series", 3, None, [1]]},
        {"set": [[1]]},
        [[[[[[[[1]]]]]]]],
        [0] * (MAX_ITEMS + 1),
    ],
    ids=range(7),
)
def test_malformed_data_is_refused(data):
    with pytest.raises((KeyError, TypeError, ValueError)):
        decode(data)


def test_other_values_do_not_import_pandas():
    code = (
        "import sys, labkit.attempt as a\n"
        "a.decode(a.encode({1: {'a'}, 2: object()}))\n"
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
