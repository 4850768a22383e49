"""Vector instructions on rows of single floats, for `intrinsics.machine`. Their names end in the row's width.

Nothing is fused or reordered, so every processor gives the same bits.
"""

from collections.abc import Callable

from kibitz.compiler.back.writer import Writer


def on_singles(w: Writer, name: str, operands: list[str]) -> str:
    operation, _, width = name.rpartition(" ")
    return _OPERATIONS[operation](_Rows(w, int(width)), *operands)


class _Rows:
    def __init__(self, w: Writer, width: int) -> None:
        self.w, self.width, self.type = w, width, f"<{width} x float>"
        self._tag = w.module.alias_tag("singles")

    def load(self, address: str) -> str:
        return self.w.value(f"load {self.type}, ptr {self.w.as_pointer(address)}, align 4{self._tag}")

    def store(self, address: str, row: str) -> str:
        self.w.do(f"store {self.type} {row}, ptr {self.w.as_pointer(address)}, align 4{self._tag}")
        return "0"

    def do(self, operation: str, left: str, right: str) -> str:
        return self.w.value(f"{operation} {self.type} {left}, {right}")

    def spread(self, single: str) -> str:
        first = self.w.value(f"insertelement {self.type} poison, float {single}, i64 0")
        mask = f"<{self.width} x i32> zeroinitializer"
        return self.w.value(f"shufflevector {self.type} {first}, {self.type} poison, {mask}")

    def narrowed(self, number: str) -> str:
        return self.w.value(f"fptrunc double {self.w.value(f'bitcast i64 {number} to double')} to float")

    def widened(self, single: str) -> str:
        return self.w.value(f"bitcast double {self.w.value(f'fpext float {single} to double')} to i64")

    def times(self, row: str, number: str) -> str:
        return self.do("fmul", row, self.spread(self.narrowed(number)))

    def value_in(self, term: str) -> str:
        bits = self.w.value(f"trunc i64 {self.w.value(f'lshr i64 {term}, 32')} to i32")
        return self.w.value(f"bitcast i32 {bits} to float")

    def lanes(self, row: str, width: int, first: int, count: int) -> str:
        mask = ", ".join(f"i32 {lane}" for lane in range(first, first + count))
        return self.w.value(
            f"shufflevector <{width} x float> {row}, <{width} x float> poison, <{count} x i32> <{mask}>"
        )


def _get(rows: _Rows, address: str) -> str:
    return rows.widened(rows.w.value(f"extractelement {rows.type} {rows.load(address)}, i64 0"))


def _fill(rows: _Rows, address: str, number: str) -> str:
    return rows.store(address, rows.spread(rows.narrowed(number)))


def _term(rows: _Rows, row: str, number: str) -> str:
    w = rows.w
    bits = w.value(f"zext i32 {w.value(f'bitcast float {rows.narrowed(number)} to i32')} to i64")
    return w.value(f"or i64 {w.value(f'shl i64 {bits}, 32')}, {row}")


def _sum_rows(rows: _Rows, to: str, table: str, terms: str, count: str) -> str:
    w, total, index, after_last = rows.w, rows.w.name(), rows.w.name(), rows.w.name()
    again, body, after, larger = w.name("again"), w.name("body"), w.name("after"), w.name()
    w.start(before := w.name("before"))
    w.start(again)
    w.do(f"{total} = phi {rows.type} [zeroinitializer, %{before}], [{larger}, %{body}]")
    w.do(f"{index} = phi i64 [0, %{before}], [{after_last}, %{body}]")
    w.branch(w.test("slt", index, count), body, after)
    w.start(body)
    term = w.load(w.value(f"getelementptr i64, ptr {w.as_pointer(terms)}, i64 {index}"), 8, "buffer")
    offset = w.value(f"mul i64 {w.value(f'and i64 {term}, {2**32 - 1}')}, {4 * rows.width}")
    product = rows.do("fmul", rows.load(w.value(f"add i64 {table}, {offset}")), rows.spread(rows.value_in(term)))
    w.do(f"{larger} = fadd {rows.type} {total}, {product}")
    w.do(f"{after_last} = add i64 {index}, 1")
    w.jump(again)
    w.start(after)
    return rows.store(to, total)


def _four_products(rows: _Rows, to: str, left: str, down: str, across: str, right: str, step: str, count: str) -> str:
    """Four sums of the same rows, each by its own factors. Those of `to` and of `right` are `step` bytes apart."""
    w, index, after_last = rows.w, rows.w.name(), rows.w.name()
    again, body, after, sums = w.name("again"), w.name("body"), w.name("after"), [(w.name(), w.name()) for _ in "1234"]

    def moved(address: str, times: int | str, by: str) -> str:
        return w.value(f"add i64 {address}, {w.value(f'mul i64 {times}, {by}')}")

    w.start(before := w.name("before"))
    w.start(again)
    for total, larger in sums:
        w.do(f"{total} = phi {rows.type} [zeroinitializer, %{before}], [{larger}, %{body}]")
    w.do(f"{index} = phi i64 [0, %{before}], [{after_last}, %{body}]")
    w.branch(w.test("slt", index, count), body, after)
    w.start(body)
    row, factors = rows.load(moved(right, index, step)), moved(left, index, across)
    for place, (total, larger) in enumerate(sums):
        factor = w.value(f"load float, ptr {w.as_pointer(moved(factors, place, down))}, align 4")
        w.do(f"{larger} = fadd {rows.type} {total}, {rows.do('fmul', row, rows.spread(factor))}")
    w.do(f"{after_last} = add i64 {index}, 1")
    w.jump(again)
    w.start(after)
    for place, (total, _) in enumerate(sums):
        rows.store(moved(to, place, step), total)
    return "0"


def _dot(rows: _Rows, left: str, right: str) -> str:
    """The upper half is added to the lower, until one number is left."""
    row, width = rows.do("fmul", rows.load(left), rows.load(right)), rows.width
    while width > 1:
        halves = (rows.lanes(row, width, first, width // 2) for first in (0, width // 2))
        row, width = rows.w.value(f"fadd <{width // 2} x float> {', '.join(halves)}"), width // 2
    return rows.widened(rows.w.value(f"extractelement <1 x float> {row}, i64 0"))


def _add_scaled(rows: _Rows, to: str, row: str, times: str) -> str:
    return rows.store(to, rows.do("fadd", rows.load(to), rows.times(rows.load(row), times)))


def _leak(rows: _Rows, to: str, gate: str, times: str) -> str:
    row, is_open = rows.load(to), rows.do("fcmp ogt", rows.load(gate), "zeroinitializer")
    choice = f"{rows.type} {row}, {rows.type} {rows.times(row, times)}"
    return rows.store(to, rows.w.value(f"select <{rows.width} x i1> {is_open}, {choice}"))


def _lanes_where(comparison: str) -> Callable[[_Rows, str], str]:
    def mask(rows: _Rows, address: str) -> str:
        tests = rows.do(f"fcmp {comparison}", rows.load(address), "zeroinitializer")
        return rows.w.value(f"bitcast <{rows.width} x i1> {tests} to i64")

    return mask


def _adam(rows: _Rows, weights: str, moments: str, rate: str, first: str, second: str, floor: str) -> str:
    """`moments` has three rows: the gradient, which is cleared, and the running means of it and of its square."""
    w = rows.w
    means, squares = (w.value(f"add i64 {moments}, {4 * rows.width * place}") for place in (1, 2))
    # A mean that decays into the subnormal numbers would make some processors crawl.
    gradient = rows.do("fadd", rows.load(moments), rows.spread("0x3D70000000000000"))

    def follow(address: str, newest: str, share: str) -> str:
        old = rows.load(address)
        rows.store(address, new := rows.do("fadd", old, rows.times(rows.do("fsub", newest, old), share)))
        return new

    mean, square = follow(means, gradient, first), follow(squares, rows.do("fmul", gradient, gradient), second)
    size = w.intrinsic(rows.type, f"sqrt.v{rows.width}f32", (rows.type, square))
    step = rows.do("fdiv", rows.times(mean, rate), rows.do("fadd", size, rows.spread(rows.narrowed(floor))))
    rows.store(moments, "zeroinitializer")
    return rows.store(weights, rows.do("fadd", rows.load(weights), step))


_OPERATIONS: dict[str, Callable[..., str]] = {
    "get": _get,
    "fill": _fill,
    "term": _term,
    "value": lambda rows, term: rows.widened(rows.value_in(term)),
    "sum_rows": _sum_rows,
    "four_products": _four_products,
    "dot": _dot,
    "add_scaled": _add_scaled,
    "leak": _leak,
    "positive": _lanes_where("ogt"),
    "nonzero": _lanes_where("one"),
    "adam": _adam,
}
