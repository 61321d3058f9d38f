"""Tab goes through a window as it is read. Qt's own order is that in which widgets were made."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget


def tab_on(window: QWidget, forward: bool) -> bool:
    """For a window's `focusNextPrevChild`."""
    now = window.focusWidget()
    order = list(_in_order(window, now))[:: 1 if forward else -1]
    start = order.index(now) + 1 if now in order else 0
    if not (found := next(filter(_is_stop, order[start:] + order[:start]), None)):
        return False
    reasons = Qt.FocusReason
    found.setFocus(reasons.TabFocusReason if forward else reasons.BacktabFocusReason)
    for each in order:
        if isinstance(each, QScrollArea) and each.viewport().isAncestorOf(found):
            each.ensureWidgetVisible(found)
    return True


def _in_order(parent: QWidget, now: QWidget | None) -> Iterator[QWidget]:
    """What is on show, and `now`, which may be losing the focus by being hidden."""
    children = [
        child
        for child in parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        if not child.isWindow() and (child.isVisible() or (now and child.isAncestorOf(now)))
    ]
    for child in sorted(children, key=cmp_to_key(_compare)):
        yield child
        yield from _in_order(child, now)


def _compare(one: QWidget, other: QWidget) -> int:
    a, b = one.geometry(), other.geometry()
    side_by_side = a.top() <= b.bottom() and b.top() <= a.bottom()
    return a.left() - b.left() if side_by_side else a.top() - b.top()


def _is_stop(widget: QWidget) -> bool:
    if isinstance(widget, QScrollArea):  # Page Down reaches it from anything inside
        inside = _in_order(widget, None)
        if not widget.verticalScrollBar().maximum() or any(map(_is_stop, inside)):
            return False
    usable = widget.isVisible() and widget.isEnabled() and not widget.focusProxy()
    return usable and bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
