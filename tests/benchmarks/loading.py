"""Making an MDP, beside the time NumPy takes to list the same outcomes and sum their chances."""

import csv
from pathlib import Path

import numpy as np

import rltui
from tests.benchmarks.measuring import row
from tests.benchmarks.racing import in_turns
from tests.mdp import tables


def list_dense(chances, rewards):
    where = chances.nonzero()
    return chances[where], rewards[where[: rewards.ndim]], chances.sum(axis=2)


def list_sparse(chances, rewards):
    pair, after = chances.nonzero()
    return np.divmod(pair, rewards.shape[1]), after, rewards.ravel()[pair], chances.sum(axis=1)


def list_table(table):
    lists = [listed for entries in table.values() for listed in entries.values()]
    outcomes = np.array([outcome for listed in lists for outcome in listed])
    pair = np.repeat(np.arange(len(lists)), [len(listed) for listed in lists])
    return outcomes, np.bincount(pair, outcomes[:, 0])


def table_file(states, row, actions=4, outcomes=5, chance=None, digits=3):
    rng, path = np.random.default_rng(0), Path("table.csv")
    pairs = np.arange(states * actions).repeat(outcomes)
    columns = (
        pairs,
        rng.integers(states, size=len(pairs)),
        rng.normal(size=len(pairs)).round(digits),
    )
    rows = (
        row.format(pair // actions, pair % actions, after, chance or 1 / outcomes, reward) + "\n"
        for pair, after, reward in zip(*(each.tolist() for each in columns), strict=True)
    )
    names = "state", "action", "next", "probability", "reward"
    edge = "|" * row.startswith("|")
    heading = f"{edge}{separator_of(row).join(names)}{edge}\n"
    path.write_text(heading + "".join(rows), encoding="utf-8")
    return path


def separator_of(row):
    return "|" if "|" in row else row[-3]


def count_rows(path, separator):
    with path.open(encoding="utf-8", newline="") as file:
        return sum(1 for _ in csv.reader(file, delimiter=separator))


def compare(name, load, read, peer="NumPy's", max_ratio=2):
    ours, theirs = in_turns(load, read, most=3)
    detail = f"{ours / theirs:.1f}× {peer} time ({ours:.3g} s)"
    row(name, detail, f"≤ {max_ratio}×", ours <= max_ratio * theirs)


def compare_arrays(name, arrays, read):
    compare(f"`from_arrays`, {name}", lambda: arrays.mdp(0.9), lambda: read(*arrays[:2]))


def compare_file(name, states, row="s{},a{},s{},{},{}", **shape):
    path, separator = table_file(states, row, **shape), separator_of(row)
    compare(
        name, lambda: rltui.load(path), lambda: count_rows(path, separator), "the `csv` module's", 5
    )


def run():
    dense, sparse = tables.random_dense(1000), tables.random_sparse(100_000)
    compare_arrays("dense, 10⁷ outcomes", dense, list_dense)
    compare_arrays("the same with 10 ends", dense.with_ends(10), list_dense)
    compare_arrays("the same with R[s, a, s′]", dense._replace(rewards=dense.chances), list_dense)
    compare_arrays("sparse, 2 × 10⁶ outcomes", sparse, list_sparse)
    table = sparse.table()
    compare(
        "`from_table`, the same", lambda: rltui.from_table(table, 0.9), lambda: list_table(table)
    )
    compare_file("A table file of 10⁶ rows", 50_000)
    compare_file(
        "The same with spaces and fractions", 50_000, row="s{} a{} s{} {} {}", chance="1/5"
    )
    compare_file("The same with names in quotes", 50_000, row='"s {}","a {}","s {}",{},{}')
    compare_file(
        "The same with tabs, numbered states and 10⁶ different rewards",
        50_000,
        row="{}\t{}\t{}\t{}\t{}",
        digits=16,
    )
    compare_file("The same as a Markdown table", 50_000, row="| s{} | a{} | s{} | {} | {} |")
    compare_file("The same with 10⁶ states", 10**6, actions=1, outcomes=1)
