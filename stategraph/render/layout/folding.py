"""Turning and folding a layout to suit a page."""

import math

import numpy as np

from stategraph.render.geometry import PAGE, Places


def turned(places: Places, first: int) -> Places:
    """A round layout with the node `first` on top; a long one lying down, with it on the left."""
    places = places - places.mean()
    # Squaring doubles a place's angle, so both ends of the long axis add up, and a circle cancels.
    axis = (places**2).mean()
    if abs(axis) < 0.3 * (np.abs(places) ** 2).mean():
        return np.asarray(places * 1j * np.exp(-1j * np.angle(places[first])))
    places = places * np.exp(-0.5j * np.angle(axis))
    if places[first].real > 0:
        places = -places
    return np.asarray(places.conj() if places[first].imag < 0 else places)


def folded(places: Places) -> Places:
    """A long, thin layout that lies down, wound to and fro in rows. Others stay as they are."""
    along = places.real - places.real.min()
    length = float(np.ptp(places.real))
    if length < 7 or length < 3 * np.ptp(places.imag):
        return places
    # It may sag, and only its thickness about its own middle matters.
    across = places.imag - np.polynomial.Polynomial.fit(along, places.imag, 4)(along)
    if length < 5.5 * np.ptp(across):
        return places
    if np.ptp(across) <= 0.7:  # a chain's slight wobble means nothing
        across *= 0
    row_gap = max(1.4 * float(np.ptp(across)) + 1, length / 1500)
    rows = max(2, round(math.sqrt(length / row_gap / PAGE)))
    # Each row is a straight part, and then half a circle that leads to the next row.
    bend = math.pi * row_gap / 2
    straight = max((length - (rows - 1) * bend) / rows, 0)
    row, along_row = np.divmod(along, straight + bend)
    way = np.where(row % 2, -1, 1)
    angle = np.maximum(along_row - straight, 0) / (row_gap / 2)
    radius = row_gap / 2 + way * across
    x = np.minimum(along_row, straight) - straight / 2 + radius * np.sin(angle)
    return np.asarray(way * x + 1j * (radius * np.cos(angle) - row * row_gap))
