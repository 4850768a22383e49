"""The arithmetic of `intrinsics.machine`. What CPython would answer otherwise, or raise for, fails."""

from collections.abc import Callable
from functools import partial

from kibitz.compiler.back.singles import on_singles
from kibitz.compiler.back.writer import Writer

_LEAST = -(2**63)
_PLAIN = {
    "and": "and",
    "or": "or",
    "xor": "xor",
    "plus": "add nsw",
    "add_words": "add",
    "multiply_words": "mul",
    "shift_word": "lshr",
    "word_remainder": "urem",
}
_CHECKED = {"add": "sadd", "sub": "ssub", "mul": "smul"}
_COMPARISONS = {"eq": "eq", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge", "word_below": "ult"}
_FLOAT_PLAIN = {"float_add": "fadd", "float_sub": "fsub", "float_mul": "fmul"}
_FLOAT_INTRINSICS = {
    "float_abs": "fabs",
    "float_floor": "floor",
    "float_nearest": "rint",
    "float_copysign": "copysign",
    "float_fma": "fma",
    "sqrt": "sqrt",
}
_LIBM = ("pow", "fmod", "exp", "log", "log2", "log10", "sin", "cos", "tan", "tanh", "atan")


def instruction(w: Writer, name: str, operands: list[str]) -> str:
    listed = ", ".join(operands)
    if name in _PLAIN:
        return w.value(f"{_PLAIN[name]} i64 {listed}")
    if name in _CHECKED:
        return _checked(w, _CHECKED[name], *operands)
    if name in _COMPARISONS:
        return as_word(w, w.test(_COMPARISONS[name], *operands))
    if " " in name:
        return on_singles(w, name, operands)
    if name in _OTHERS:
        return _OTHERS[name](w, *operands)
    floats = [_as_float(w, operand) for operand in operands]
    if name in _FLOAT_PLAIN:
        return _bits(w, f"{_FLOAT_PLAIN[name]} double {', '.join(floats)}")
    if name.removeprefix("float_") in _COMPARISONS:
        return as_word(w, w.value(f"fcmp o{name.removeprefix('float_')} double {', '.join(floats)}"))
    function = f"@{name}" if name in _LIBM else f"@llvm.{_FLOAT_INTRINSICS[name]}.f64"
    # LLVM would turn pow(x, 2) into x * x, which sometimes differs from what CPython gets.
    w.module.declare(f"double {function}({', '.join(['double'] * len(floats))})" + " nobuiltin" * (name in _LIBM))
    return _bits(w, f"call double {function}({', '.join(f'double {each}' for each in floats)})")


def as_word(w: Writer, test: str) -> str:
    return w.value(f"zext i1 {test} to i64")


def _as_float(w: Writer, word: str) -> str:
    return w.value(f"bitcast i64 {word} to double")


def _bits(w: Writer, instruction: str) -> str:
    return w.value(f"bitcast double {w.value(instruction)} to i64")


def _checked(w: Writer, name: str, left: str, right: str) -> str:
    pair = w.intrinsic("{i64, i1}", f"{name}.with.overflow.i64", ("i64", left), ("i64", right))
    w.fail_if(w.value(f"extractvalue {{i64, i1}} {pair}, 1"))
    return w.value(f"extractvalue {{i64, i1}} {pair}, 0")


def _divide(w: Writer, left: str, right: str, *, is_mod: bool) -> str:
    """Python rounds the quotient down, where the machine rounds it towards zero."""
    divisor = int(right) if right.isdigit() else 0
    if divisor and divisor & (divisor - 1) == 0:
        return w.value(f"and i64 {left}, {divisor - 1}" if is_mod else f"ashr i64 {left}, {divisor.bit_length() - 1}")
    if not divisor:
        w.fail_if(w.value(f"or i1 {w.test('eq', right, 0)}, {w.test('eq', left, _LEAST)}"))
    remainder = w.value(f"srem i64 {left}, {right}")
    is_off = w.test("slt", remainder if divisor else w.value(f"xor i64 {remainder}, {right}"), 0)
    if not divisor:
        is_off = w.value(f"and i1 {is_off}, {w.test('ne', remainder, 0)}")
    if is_mod:
        return w.value(f"add i64 {remainder}, {w.value(f'select i1 {is_off}, i64 {right}, i64 0')}")
    return w.value(f"sub i64 {w.value(f'sdiv i64 {left}, {right}')}, {as_word(w, is_off)}")


def _shift_left(w: Writer, number: str, places: str) -> str:
    w.fail_if(w.test("ugt", places, 63))
    shifted = w.value(f"shl i64 {number}, {places}")
    w.fail_if(w.test("ne", w.value(f"ashr i64 {shifted}, {places}"), number))
    return shifted


def _shift_right(w: Writer, number: str, places: str) -> str:
    w.fail_if(w.test("slt", places, 0))
    most = w.value(f"select i1 {w.test('sgt', places, 63)}, i64 63, i64 {places}")
    return w.value(f"ashr i64 {number}, {most}")


def _absolute(w: Writer, number: str) -> str:
    return w.value(f"select i1 {w.test('slt', number, 0)}, i64 {_checked(w, 'ssub', '0', number)}, i64 {number}")


def _half_of_product(shift: int, w: Writer, left: str, right: str) -> str:
    product = w.value(f"mul nuw i128 {w.value(f'zext i64 {left} to i128')}, {w.value(f'zext i64 {right} to i128')}")
    return w.value(f"trunc i128 {w.value(f'lshr i128 {product}, {shift}')} to i64")


def _to_float(w: Writer, number: str) -> str:
    return _bits(w, f"sitofp i64 {number} to double")


def _exact_float(w: Writer, number: str) -> str:
    w.fail_if(w.test("ugt", w.value(f"add i64 {number}, {2**53}"), 2**54))
    return _to_float(w, number)


def _to_int(w: Writer, number: str) -> str:
    size = _as_float(w, instruction(w, "float_abs", [number]))
    w.fail_if(w.value(f"fcmp uge double {size}, {2.0**63:.1f}"))
    return w.value(f"fptosi double {_as_float(w, number)} to i64")


def _float_divide(w: Writer, left: str, right: str) -> str:
    divisor = _as_float(w, right)
    w.fail_if(w.value(f"fcmp oeq double {divisor}, 0.0"))
    return _bits(w, f"fdiv double {_as_float(w, left)}, {divisor}")


def low_bits(w: Writer, count: str) -> str:
    """A mask of fewer than 64 bits."""
    return w.value(f"xor i64 {w.value(f'shl i64 -1, {count}')}, -1")


def _assume(w: Writer, truth: str) -> str:
    w.intrinsic("void", "assume", ("i1", w.test("ne", truth, 0)))
    return truth


def _as_bytes(w: Writer, word: str) -> str:
    return w.value(f"bitcast i64 {word} to <8 x i8>")


def _byte_by_byte(name: str, w: Writer, left: str, right: str) -> str:
    row = w.intrinsic("<8 x i8>", f"{name}.v8i8", ("<8 x i8>", _as_bytes(w, left)), ("<8 x i8>", _as_bytes(w, right)))
    return w.value(f"bitcast <8 x i8> {row} to i64")


def _fold_bytes(name: str, lane: str, w: Writer, word: str) -> str:
    items = w.value(f"zext <8 x i8> {_as_bytes(w, word)} to <8 x {lane}>")
    folded = w.intrinsic(lane, f"vector.reduce.{name}.v8{lane}", (f"<8 x {lane}>", items))
    return w.value(f"zext {lane} {folded} to i64")


def _sorted_bytes(w: Writer, word: str) -> str:
    """Batcher's network: in each step, every byte meets one other, and the lower place takes the lesser."""
    row = _as_bytes(w, word)

    def shuffled(first: str, second: str, order: list[int]) -> str:
        places = ", ".join(f"i32 {place}" for place in order)
        return w.value(f"shufflevector <8 x i8> {first}, <8 x i8> {second}, <8 x i32> <{places}>")

    for flipped in (1, 3, 1, 7, 2, 1):
        pair = ("<8 x i8>", row), ("<8 x i8>", shuffled(row, row, [place ^ flipped for place in range(8)]))
        lesser, greater = (w.intrinsic("<8 x i8>", f"{name}.v8i8", *pair) for name in ("umin", "umax"))
        row = shuffled(lesser, greater, [place + 8 * (place ^ flipped < place) for place in range(8)])
    return w.value(f"bitcast <8 x i8> {row} to i64")


def _prefetch(w: Writer, address: str) -> str:
    w.intrinsic("void", "prefetch.p0", ("ptr", w.as_pointer(address)), ("i32", 0), ("i32", 3), ("i32", 1))
    return "0"


def _load_acquire(w: Writer, address: str) -> str:
    return w.value(f"load atomic i64, ptr {w.as_pointer(address)} acquire, align 8")


def _store_release(w: Writer, address: str, word: str) -> str:
    w.do(f"store atomic i64 {word}, ptr {w.as_pointer(address)} release, align 8")
    return "0"


def _compare_and_swap(w: Writer, address: str, expected: str, word: str) -> str:
    pair = w.value(f"cmpxchg ptr {w.as_pointer(address)}, i64 {expected}, i64 {word} acq_rel acquire")
    return as_word(w, w.value(f"extractvalue {{i64, i1}} {pair}, 1"))


def _add_to_single(w: Writer, address: str, index: str, number: str) -> str:
    place = w.value(f"getelementptr float, ptr {w.as_pointer(address)}, i64 {index}")
    tag, single = w.module.alias_tag("singles"), w.value(f"fptrunc double {_as_float(w, number)} to float")
    total = w.value(f"fadd float {w.value(f'load float, ptr {place}{tag}')}, {single}")
    w.do(f"store float {total}, ptr {place}{tag}")
    return "0"


def _clear_bytes(w: Writer, address: str, count: str) -> str:
    w.intrinsic("void", "memset.p0.i64", ("ptr", w.as_pointer(address)), ("i8", 0), ("i64", count), ("i1", "false"))
    return "0"


def _store_byte(w: Writer, address: str, index: str, number: str) -> str:
    w.store(w.pointer(index, base=w.as_pointer(address)), 1, number, "bytes")
    return "0"


_OTHERS: dict[str, Callable[..., str]] = {
    "pos": lambda w, number: number,
    "neg": lambda w, number: _checked(w, "ssub", "0", number),
    "invert": lambda w, number: w.value(f"xor i64 {number}, -1"),
    "not": lambda w, truth: w.value(f"xor i64 {truth}, 1"),
    "abs": _absolute,
    "floordiv": partial(_divide, is_mod=False),
    "mod": partial(_divide, is_mod=True),
    "lshift": _shift_left,
    "rshift": _shift_right,
    "multiply_high": partial(_half_of_product, 64),
    "multiply_low": partial(_half_of_product, 0),
    "leading_zeros": lambda w, number: w.intrinsic("i64", "ctlz.i64", ("i64", number), ("i1", "false")),
    "trailing_zeros": lambda w, number: w.intrinsic("i64", "cttz.i64", ("i64", number), ("i1", "false")),
    "low_bits": low_bits,
    "seldom": lambda w, truth: w.intrinsic("i64", "expect.i64", ("i64", truth), ("i64", 0)),
    "assume": _assume,
    "count_ones": lambda w, number: w.intrinsic("i64", "ctpop.i64", ("i64", number)),
    "reverse_bytes": lambda w, number: w.intrinsic("i64", "bswap.i64", ("i64", number)),
    "lesser_bytes": partial(_byte_by_byte, "umin"),
    "greater_bytes": partial(_byte_by_byte, "umax"),
    "sorted_bytes": _sorted_bytes,
    "least_byte": partial(_fold_bytes, "umin", "i16"),
    "greatest_byte": partial(_fold_bytes, "umax", "i16"),
    "sum_of_bytes": partial(_fold_bytes, "add", "i32"),
    "prefetch": _prefetch,
    "load_acquire": _load_acquire,
    "store_release": _store_release,
    "compare_and_swap": _compare_and_swap,
    "add_to_single": _add_to_single,
    "clear_bytes": _clear_bytes,
    "store_byte": _store_byte,
    "to_float": _to_float,
    "exact_float": _exact_float,
    "to_int": _to_int,
    "float_to_word": lambda w, number: w.intrinsic("i64", "fptosi.sat.i64.f64", ("double", _as_float(w, number))),
    "float_neg": lambda w, number: w.value(f"xor i64 {number}, {_LEAST}"),
    "float_truediv": _float_divide,
}
