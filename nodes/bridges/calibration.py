"""From a range sensor's reading to a proximity, through a table of readings and distances."""

import csv
import re
from bisect import bisect
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Self

from msgspec import Meta

from ...bus.errors import InputError
from ...bus.validation import convert

MAX_BYTES = 1_000_000
MAX_DISTANCE = 9.0  # metres; more is surely centimetres
METRES_IN = {
    "m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "centimetres": 0.01, "centimeters": 0.01,
    "mm": 0.001, "millimetres": 0.001, "millimeters": 0.001, "inch": 0.0254, "inches": 0.0254, "in": 0.0254,
}  # fmt: skip
_DISTANCE_WORDS = {"distance", "dist", "range"}
_NUMBER = re.compile(r"\+?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?")

Row = tuple[float, float]  # reading, metres
_Figure = Annotated[float, Meta(ge=0, le=1e9)]


class Calibration:
    """Linear between rows, and flat beyond the first and the last. Repeated distances are averaged."""

    def __init__(self, rows: list[Row], reach: float | None = None) -> None:
        by_distance: dict[float, list[float]] = {}
        for reading, distance in rows:
            by_distance.setdefault(distance, []).append(reading)
        table = [(fmean(by_distance[distance]), distance) for distance in sorted(by_distance)]
        if len(table) < 2:
            raise InputError("needs readings at two or more distances")
        farthest = table[-1][1]
        if farthest > MAX_DISTANCE:
            raise InputError(
                f"{farthest:g} m is too far: give metres, or name the unit, as in 'distance (cm)'"
            )
        trend = table[-1][0] - table[0][0]
        for (reading, near), (following, far) in pairwise(table):
            if (following - reading) * trend <= 0:
                raise InputError(
                    f"the readings must only fall, or only rise, with distance, but {near:g} m reads "
                    f"{reading:g} and {far:g} m reads {following:g}. Leave out what the sensor cannot measure"
                )
        if reach and reach > farthest:
            raise InputError(f"it ends at {farthest:g} m, short of the 'range' of {reach:g} m")
        self.readings, self.distances = zip(*sorted(table), strict=True)
        self.reach = reach or farthest

    @classmethod
    def given(cls, table: Any, reach: float | None = None) -> Self:
        """From a scenario: a list of [reading, metres], or the path of a CSV file."""
        if isinstance(table, str | Path):
            return cls(read_table(Path(table)), reach)
        return cls(convert(table, list[tuple[_Figure, _Figure]]), reach)

    def distance(self, reading: float) -> float:
        above = bisect(self.readings, reading, 1, len(self.readings) - 1)
        (low, high), (start, end) = (
            self.readings[above - 1 : above + 1],
            self.distances[above - 1 : above + 1],
        )
        share = min(1, max(0, (reading - low) / (high - low)))
        return start * (1 - share) + end * share

    def proximity(self, reading: float) -> float:
        return max(0.0, 1 - self.distance(reading) / self.reach)


def read_table(path: Path) -> list[Row]:
    """Two columns in either order, below a header that names the distance's."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES or b"\0" in data:
        raise InputError(f"{path} must be UTF-8 text of at most {MAX_BYTES:,} bytes; save it as 'CSV UTF-8'")
    rows, header = [], None
    for number, line in enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1):
        cells = _cells(line)
        if found := _header(_cells(line.lstrip("# "))):  # numpy.savetxt writes it as a comment
            header = found
        elif header and cells and not cells[0].startswith("#"):
            if len(cells) != 2 or not all(map(_NUMBER.fullmatch, cells)):
                raise InputError(f"{path}:{number}: expected a reading and a distance, got {line!r:.60}")
            values = [float(cell.replace(",", ".")) for cell in cells]
            column, metres, unit = header
            rows.append((values[1 - column] * unit, values[column] * metres))
    if header is None:
        raise InputError(f"{path} needs a header of two columns, such as 'volts,distance (cm)'")
    return rows


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in ";\t|," if mark in line), " ")
    cells = next(csv.reader([line[:1000]], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def _header(cells: list[str]) -> tuple[int, float, float] | None:
    """For a header: the distance's column, its unit in metres, and the reading's unit."""
    words = [re.findall(r"[a-z]+", cell.lower()) for cell in cells]
    if len(words) != 2 or not all(words):
        return None
    columns = [i for i in (0, 1) if _DISTANCE_WORDS & {*words[i]}] or [
        i for i in (0, 1) if words[i][-1] in METRES_IN
    ]
    if len(columns) != 1:
        return None
    column = columns[0]
    unit = words[column][-1]
    if unit not in METRES_IN and unit not in _DISTANCE_WORDS:
        return None
    return column, METRES_IN.get(unit, 1.0), 0.001 if {"mv", "millivolts"} & {*words[1 - column]} else 1.0
