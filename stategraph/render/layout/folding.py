"""Turning and folding a layout to suit a page."""

import math

import numpy as np

from stategraph.space.links import Ints

PAGE = 1.4
"""The best ratio of width to height."""


def turned(places: Ints, first: int) -> Ints:
    """A round layout with the node `first` on top; a long one lying down, with it on the left."""
    places = places - places.mean()
    axis = (places**2).mean()
    if abs(axis) < 0.3 * (np.abs(places) ** 2).mean():
        return np.asarray(places * 1j * np.exp(-1j * np.angle(places[first])))
    places = places * np.exp(-0.5j * np.angle(axis))
    places = -places if places[first].real > 0 else places
    return np.asarray(places.conj() if places[first].imag < 0 else places)


def folded(places: Ints) -> Ints:
    """A layout that lies in a ribbon, wound to and fro like a river. Others stay as they are."""
    along = places.real - places.real.min()
    length = float(np.ptp(places.real))
    if length < 7 or length < 3 * np.ptp(places.imag):
        return places
    # A ribbon may sag, and only its thickness about its own middle matters.
    across = places.imag - np.polynomial.Polynomial.fit(along, places.imag, 4)(along)
    if length < 5.5 * np.ptp(across):
        return places
    across *= np.ptp(across) > 0.7  # a chain's slight wobble means nothing
    pitch = max(1.4 * float(np.ptp(across)) + 1, length / 1500)
    rows = max(2, round(math.sqrt(length / pitch / PAGE)))
    bend = math.pi * pitch / 2
    straight = max((length - (rows - 1) * bend) / rows, 0)
    row, gone = np.divmod(along, straight + bend)
    way = np.where(row % 2, -1, 1)
    angle = np.maximum(gone - straight, 0) / (pitch / 2)
    radius = pitch / 2 + way * across
    x = np.minimum(gone, straight) - straight / 2 + radius * np.sin(angle)
    return np.asarray(way * x + 1j * (radius * np.cos(angle) - row * pitch))
