"""The training curve: each member's loss, epoch by epoch."""

import math

from w2v_cli.views.picture import Dot, Line, Picture, Text, round_step
from w2v_cli.views.theme import group_colour

_WIDTH, _HEIGHT = 760, 460
_LEFT, _RIGHT, _TOP, _BOTTOM = 72, 724, 64, 396
_MOST_DOTS = 60


def draw_losses(losses: dict[str, list[float]]) -> Picture:
    picture = Picture("Training loss", _WIDTH, _HEIGHT)
    epochs = max(map(len, losses.values()))
    values = [loss for curve in losses.values() for loss in curve]
    step = round_step(max(values) - min(values) or abs(values[0]) / 10 or 1)
    first = math.floor(min(values) / step)
    last = max(math.ceil(max(values) / step), first + 1)

    def x_of(epoch: int) -> float:
        return _LEFT + (_RIGHT - _LEFT) * (epoch - 0.5) / epochs

    def y_of(loss: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (loss / step - first) / (last - first)

    decimals = max(0, -math.floor(math.log10(step)))
    for level in (step * tick for tick in range(first, last + 1)):
        y = y_of(level)
        picture.lines.append(Line([(_LEFT, y), (_RIGHT, y)], "rule", 1))
        picture.texts.append(Text(_LEFT - 10, y, f"{level:.{decimals}f}", 12, "muted", "end"))
    every = max(1, int(round_step(epochs / 2)))
    for epoch in range(every, epochs + 1, every):
        picture.texts.append(Text(x_of(epoch), _BOTTOM + 18, str(epoch), 12, "muted", "middle"))
    picture.texts += [
        Text(_LEFT, 30, "Mean training loss", 17, "ink"),
        Text((_LEFT + _RIGHT) / 2, _BOTTOM + 42, "epoch", 13, "muted", "middle"),
    ]
    for group, (member, curve) in enumerate(losses.items()):
        colour = group_colour(group)
        places = [(x_of(epoch), y_of(loss)) for epoch, loss in enumerate(curve, 1)]
        picture.lines.append(Line(places, colour, 2))
        if epochs <= _MOST_DOTS:
            picture.dots += [Dot(x, y, 3.5, colour) for x, y in places]
        x = _RIGHT - 100 * (len(losses) - group)
        picture.dots.append(Dot(x + 12, 30, 4, colour))
        picture.texts.append(Text(x + 22, 30, member, 14, colour))
    return picture
