"""Periods, timelines, and the comparison of two hierarchies."""

import datetime
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.analytics.comparison.periods import thin_periods
from tests.planted_teams import event_scores, planted_teams
from tests.support import two_mode

TEAMS = ["abcdef", "ghijkl", "mnopq"]


def dated(teams_at):
    rows = [
        (*pair, pd.Timestamp(time) if isinstance(time, str) else time)
        for time, teams in teams_at.items()
        for team in teams
        for pair in combinations(team, 2)
    ]
    return ol.read(pd.DataFrame(rows, columns=["source", "target", "time"]))


def test_planted_events_are_found():
    scores = []
    for seed in range(10, 13):
        net, truth = planted_teams(seed)
        scores.append(event_scores(ol.timeline(net), truth)[0])
    assert np.mean(scores) >= 0.9


def test_teams_that_are_sampled_afresh_seldom_have_an_event():
    line = ol.timeline(planted_teams(20, events=False)[0])
    assert event_scores(line, [])[1].total() <= 24 * 11 / 20


def test_a_line_keeps_its_id_and_name_through_changes_and_thin_periods(caplog):
    later = ["abcdefx", "ghijklmnopq"]
    months = {"2020-01-05": TEAMS, "2020-02-05": ["ab"], "2020-04-05": TEAMS, "2020-05-05": later}
    line = ol.timeline(dated(months))
    assert line.periods["thin"].tolist() == [False, True, True, False, False]
    assert "2 periods with few links: 2020-02, 2020-03" in caplog.text
    lines = line.to_frame().groupby(["name", "id"])["size"].agg(list)
    assert sorted(lines) == [[5, 5], [6, 6, 7], [6, 6, 11]]
    events = line.events()
    assert events["event"].tolist() == ["merged", "merged", "changed"]
    assert set(events["period"]) == {"2020-05"}
    assert events.iloc[2][["joined", "left"]].tolist() == [["x"], []]
    assert events["before"][2] == events["after"][2]
    shorter = ol.timeline(line.network, end=datetime.date(2020, 2, 1))
    assert shorter.line_ids.equals(line.line_ids)
    assert shorter.end == "2020-02-01T00:00:00"
    notes = pd.DataFrame({"name": ["Ring"], "case": [7]}, index=line.line_ids[:1])
    assert replace(line, annotations=notes).to_frame().loc[0, ["name", "case"]].tolist() == [
        "Ring",
        7,
    ]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({"every": "year"}, ["2020"]),
        ({"every": "quarter"}, ["2020-Q1", "2020-Q2"]),
        ({"every": "2 months"}, ["2020-01", "2020-03"]),
        ({"window": "quarter"}, ["2020-01", "2020-02"]),
        ({"every": "week", "end": "2020-01-09"}, ["2020-01-06"]),
        ({"every": "day", "start": "2020-04-01"}, ["2020-04-30"]),
    ],
)
def test_periods_follow_the_calendar(options, labels):
    days = ["2020-01-08", "2020-02-29", "2020-03-01", "2020-04-30"]
    seconds = [pd.Timestamp(day).timestamp() for day in days]
    for times in (days, seconds):
        periods = ol.timeline(dated(dict.fromkeys(times, TEAMS)), **options).periods
        assert periods["period"].tolist() == labels
        assert set(periods["groups"]) == {3}


def test_times_that_are_numbers():
    net = dated({1990: TEAMS, 1993: TEAMS, 1996: TEAMS})
    assert ol.timeline(net, every="5").periods["period"].tolist() == ["1990", "1995"]
    assert len(ol.timeline(net, every="year").periods) == 7
    tenths = ol.timeline(
        dated(dict.fromkeys([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], TEAMS)), every=0.1
    )
    assert tenths.periods["groups"].tolist() == [3] * 7


def test_stray_dates_give_no_empty_periods(caplog):
    net = dated(
        {"1979-12-31": ["ab"], "2001-01-01": TEAMS, "2001-02-01": TEAMS, "2099-01-01": ["ac"]}
    )
    assert ol.timeline(net).periods["period"].tolist() == ["2001-01", "2001-02"]
    assert "2 rows dated far from the rest, such as 1979-12-31" in caplog.text
    eras = dated({"1970-01-01": TEAMS, "2001-01-01": TEAMS})
    assert ol.timeline(eras).periods["period"].tolist() == ["1970-01", "2001-01"]


def test_a_lasting_rise_or_fall_is_not_thin():
    assert not thin_periods(np.array([10, 10, 100, 100, 100])).any()
    assert thin_periods(np.array([100, 100, 30, 30, 100, 20])).tolist() == [0, 0, 1, 1, 0, 1]


def test_clusters_can_be_followed():
    line = ol.timeline(dated({1: TEAMS, 2: [*TEAMS[:2], "mnopqx"]}), every=1, of="clusters")
    assert line.events()[["event", "joined"]].values.tolist() == [["changed", ["x"]]]


def test_a_timeline_without_groups():
    line = ol.timeline(dated({1: ["ab"], 2: ["ac"]}), every=1)
    assert line.to_frame().empty
    assert line.events().empty
    assert "0 lines" in repr(line)


@pytest.mark.parametrize(
    ("net", "options", "message"),
    [
        (ol.read([(1, 2)]), {}, "links with times"),
        (dated({5: TEAMS}), {}, "every must be a number too"),
        (dated({5: TEAMS}), {"every": -1}, "or a positive number"),
        (dated({"2020-01-01": TEAMS}), {"every": "fortnight"}, "every must be one of hour"),
        (dated({"2020-01-01": TEAMS}), {"window": "week"}, "window must be at least"),
        (dated({"2020-01-01": TEAMS}), {"start": "2021"}, "No link has a time in that range"),
        (dated(dict.fromkeys(range(0, 3000, 5), ("ab",))), {"every": 1}, "limit is 2,000"),
    ],
)
def test_bad_timelines(net, options, message):
    with pytest.raises(ol.OverlaceError, match=message):
        ol.timeline(net, **options)


def ranked(groups):
    held = {
        x: {name for name in groups if x in groups[name]} for x in set().union(*groups.values())
    }
    return {(x, y) for x, y in permutations(held, 2) if held[x] > held[y]}


@pytest.mark.parametrize("seed", range(5))
def test_hierarchies_of_the_same_entities_are_compared_pair_by_pair(seed):
    rng = np.random.default_rng(seed)
    before, after = (
        {"all": range(12), **{str(k): rng.choice(12, 5, replace=False).tolist() for k in range(3)}}
        for _ in range(2)
    )
    old, new = ranked(before), ranked(after)
    turned = {(y, x) for x, y in old}
    expected = {
        "reversed": new & turned,
        "agreed": new & old,
        "only before": old - new - {(y, x) for x, y in new},
        "only after": new - old - turned,
    }
    found = ol.compare_hierarchies(two_mode(before), two_mode(after))
    rows = found.to_frame()[["verdict", "above", "below"]].itertuples(index=False, name=None)
    assert set(rows) == {(verdict, *two) for verdict, pairs in expected.items() for two in pairs}
    assert found.totals == {verdict: len(pairs) for verdict, pairs in expected.items()}


def test_an_absent_entity_makes_no_difference():
    before = two_mode({"1": "abcd", "2": "ab", "3": "az", "4": "cz"})
    after = two_mode({"1": "abcd", "2": "ab"})
    table = ol.compare_hierarchies(before, after).to_frame()
    assert table[["verdict", "above", "below"]].values.tolist() == [
        ["agreed", "a", "d"],
        ["agreed", "b", "d"],
    ]


def test_a_group_that_is_silent_for_a_period_or_two_keeps_its_line():
    def lines(silent):
        teams = {t: ["ABCDEF", "GHIJKL", "MNOPQR", "STUVWX"][t in silent :] for t in range(6)}
        rows = [(*two, t) for t in teams for team in teams[t] for two in combinations(team, 2)]
        line = ol.timeline(ol.read(rows, time=3), every=1)
        return len(line.line_ids), line.events()["event"].tolist()

    assert lines([2]) == lines([2, 3]) == (4, [])
    assert lines([1, 2, 3]) == (5, ["ended", "born"])


@pytest.mark.parametrize("name", ["every", "window"])
@pytest.mark.parametrize(
    "length",
    ["99999999999999999999 days", "9" * 400 + " years", "9" * 20 + " years", 1e300, 1e-300, "inf"],
)
@pytest.mark.parametrize(
    "times", [["2020-01-01", "2020-03-01"], [1, 5], [1.5e9, 1.6e9], [1999, 2001]], ids=str
)
def test_an_absurd_length_is_refused(name, length, times):
    network = ol.read([("a", "b", times[0]), ("b", "c", times[1])], time=3)
    usual = "month" if isinstance(times[0], str) else 1e8
    with pytest.raises(ol.OverlaceError, match=name):
        ol.timeline(network, **{"every": usual, name: length})


@pytest.mark.parametrize("every", ["day", "week", "month", "year"])
def test_the_last_day_of_the_calendar_makes_a_period(every):
    rows = [("a", "b", "2020-01-01"), ("b", "c", "9999-12-31")]
    periods = ol.timeline(ol.read(rows, time=3), every=every, end="9999-12-31 12:00").periods
    assert periods["period"].str[:4].tolist()[-1] == "9999"
    assert len(ol.timeline(ol.read(rows, time=3), every=every).periods) == 2
