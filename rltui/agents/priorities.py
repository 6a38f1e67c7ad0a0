"""A priority queue of numbers from 0 up to a size: a binary heap that holds each at most once.

Of two with the same priority, the lower number goes first.
"""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled import inline


class Queue(NamedTuple):
    heap: Ints  # Its length, and then the numbers. The children of place k are 2k and 2k + 1.
    place: Ints  # For each number; 0 if it is not waiting.
    priority: Floats


def new_queue(size: int) -> Queue:
    return Queue(np.zeros(size + 1, np.int64), np.zeros(size, np.int64), np.zeros(size))


def urgent_queue(size: int, numbers: Ints) -> Queue:
    """These go before any that are added later."""
    queue, ordered = new_queue(size), np.sort(numbers)
    queue.heap[0], queue.heap[1 : len(ordered) + 1] = len(ordered), ordered
    queue.place[ordered], queue.priority[ordered] = np.arange(len(ordered)) + 1, np.inf
    return queue


@inline
def push(queue: Queue, number: int, priority: float) -> None:
    """One that is already waiting keeps the higher of its two priorities."""
    heap, at = queue.heap, queue.place[number]
    if at and priority <= queue.priority[number]:
        return
    if not at:
        heap[0] = at = heap[0] + 1
    queue.priority[number] = priority
    while at > 1 and _goes_before(queue, number, heap[at >> 1]):
        _put(queue, heap[at >> 1], at)
        at >>= 1
    _put(queue, number, at)


@inline
def pop(queue: Queue) -> int:
    heap, at = queue.heap, 1
    first: int = heap[1]
    last, length = heap[heap[0]], heap[0] - 1
    while 2 * at <= length:
        child = 2 * at
        if child < length and _goes_before(queue, heap[child + 1], heap[child]):
            child += 1
        if _goes_before(queue, last, heap[child]):
            break
        _put(queue, heap[child], at)
        at = child
    _put(queue, last, at)
    heap[0], queue.place[first] = length, 0
    return first


@inline
def _goes_before(queue: Queue, one: int, other: int) -> bool:
    mine, theirs = queue.priority[one], queue.priority[other]
    return bool(mine > theirs or (mine == theirs and one < other))


@inline
def _put(queue: Queue, number: int, at: int) -> None:
    queue.heap[at], queue.place[number] = number, at
