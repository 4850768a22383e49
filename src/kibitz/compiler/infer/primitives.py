"""Typing rules for the intrinsics that hold data, raise, and talk to the machine."""

import functools

from kibitz.compiler import heap_intrinsics, intrinsics, simd_intrinsics
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.infer import formatted_values, objects
from kibitz.compiler.infer.heap import ITEMS, SIZE, TIDY
from kibitz.compiler.infer.objects import MISSING
from kibitz.compiler.infer.site import Site, rule
from kibitz.compiler.infer.typed import FAIL, Expr, Known, Primitive, Read, Role, parts
from kibitz.compiler.infer.types import (
    BOOL,
    BY_RULES,
    IN_GAME,
    INT,
    NEVER,
    NONE,
    Const,
    HeapRecord,
    Ref,
    Struct,
    Type,
    inner_types,
    is_tuple,
)


def _vector(value: Expr) -> Ref:
    if not isinstance(value.type, Ref) or not value.type.record.is_vector:
        raise Unsupported(f"a container's method on a {value.cls.__name__}")
    return value.type


@rule(intrinsics.unsupported)
def _unsupported(site: Site, problem: Expr) -> Expr:
    raise site.constant(problem.type)


@rule(intrinsics.make_tuple)
def _make_tuple(site: Site, *items: Expr) -> Expr:
    return site.build(tuple, items if site.instance.code.is_library else map(site.lasting, items))


rule(intrinsics.lasting)(Site.lasting)


@rule(intrinsics.build)
def _build(site: Site, cls: Expr, *values: Expr) -> Expr:
    return site.build(site.constant(cls.type), values)


@rule(slice)
def _slice(site: Site, first: Expr, stop: Expr | None = None, step: Expr | None = None) -> Expr:
    return site.build(slice, [first, stop, step or Known(NONE)] if stop else [Known(NONE), first, Known(NONE)])


@rule(intrinsics.is_fixed_tuple, splits=1)
def _is_fixed_tuple(site: Site, value: Expr) -> Expr:
    return site.known(is_tuple(value.type))


@rule(intrinsics.is_constant)
def _is_constant(site: Site, value: Expr) -> Expr:
    return site.known(site.constant(value.type) is not MISSING)


@rule(intrinsics.parts, splits=1)
def _parts(site: Site, value: Expr) -> Expr:
    if not isinstance(value.type, Struct):
        raise Unsupported(f"a {value.cls.__name__} from before play", "Keep the dict itself.")
    return site.build(tuple, parts(value))


@rule(intrinsics.select)
def _select(site: Site, test: Expr, if_true: Expr, if_false: Expr) -> Expr:
    if isinstance(test.type, Const):
        return if_true if test.type.value else if_false
    return Primitive("select", (test, if_true, if_false), site.heap.join(if_true.type, if_false.type))


@rule(intrinsics.check_hashable, splits=1)
def _check_hashable(site: Site, value: Expr) -> Expr:
    if is_tuple(value.type):
        checks = tuple(site.split(each, lambda one: _check_hashable(site, one)) for each in parts(value))
        return Primitive("ignore", checks, NONE)
    cls = value.cls
    if cls.__hash__ is None:
        return FAIL
    if isinstance(value.type, Ref) and not value.type.record.is_vector:
        known = value.type.record.root().objects
        if site.once((cls, "hash", len(known)), lambda: objects.hash_disagrees(cls, known)):
            advice = "Hash only what __eq__ compares."
            raise Unsupported(f"a {cls.__name__} in a set or as a key, when equal ones have different hashes", advice)
    return Known(NONE)


@rule(heap_intrinsics.new, splits=1)
def _new(site: Site, cls: Expr, *items: Expr) -> Expr:
    made = site.allocate(site.constant(cls.type))
    lasting = tuple(map(site.lasting, items))
    for item in lasting:
        site.heap.widen(made.record, ITEMS, item.type)
    return Primitive("new", lasting, made, (ITEMS,) * len(items))


@rule(heap_intrinsics.new_like, splits=1)
def _new_like(site: Site, original: Expr) -> Expr:
    assert isinstance(original.type, Ref)
    record = original.type.record.root()
    record.note_made_in_play()
    for name in {name for each in record.objects for name in objects.own_field_names(each)}:
        site.heap.field(record, name)
    return Primitive("new_like", (original,), Ref(record, site.origin))


@rule(heap_intrinsics.copy_at, splits=1)
def _copy_at(site: Site, original: Expr, address: Expr) -> Expr:
    assert isinstance(original.type, Ref)
    return Primitive("machine", (address,), Ref(original.type.record, site.origin), "pos")


@rule(heap_intrinsics.lend, splits=1)
def _lend(site: Site, original: Expr) -> Expr:
    _vector(original).record.root().is_made_in_play = True
    return Primitive("lend", (original,), Ref(_vector(original).record, site.origin))


@rule(heap_intrinsics.size, splits=1)
def _size(site: Site, vector: Expr) -> Expr:
    reference = _vector(vector)
    if not site.heap.read(reference.record, SIZE).is_written and reference.known is not None:
        return site.known(len(objects.items_of(site.heap.objects[reference.known])))
    return Primitive("size", (vector,), INT)


@rule(heap_intrinsics.set_size, splits=1)
def _set_size(site: Site, vector: Expr, size: Expr) -> Expr:
    site.write(_vector(vector), SIZE)
    site.write(_vector(vector), ITEMS)
    return Primitive("set_size", (vector, size), NONE)


@rule(heap_intrinsics.reserve, splits=1)
def _reserve(site: Site, vector: Expr, capacity: Expr) -> Expr:
    site.write(_vector(vector), SIZE)
    return Primitive("reserve", (vector, capacity), NONE)


@rule(heap_intrinsics.load, splits=2)
def _load(site: Site, vector: Expr, index: Expr) -> Expr:
    item = site.heap.read(_vector(vector).record, ITEMS).type
    return FAIL if item is NEVER else Primitive("load", (vector, index), item)


def _store(name: str, site: Site, vector: Expr, index: Expr, item: Expr) -> Expr:
    item = site.lasting(item)
    site.write(_vector(vector), ITEMS, item)
    return Primitive(name, (vector, index, item), NONE)


rule(heap_intrinsics.store, splits=2)(functools.partial(_store, "store"))
rule(simd_intrinsics.store_last, splits=2)(functools.partial(_store, "store_last"))


@rule(intrinsics.handles)
def _handles(site: Site, classes: Expr) -> Expr:
    named = site.constant(classes.type)
    if named is MISSING:
        raise Unsupported("an except clause whose classes vary", "Name them in the clause.")
    for cls in named if isinstance(named, tuple) else [named]:
        site.heap.widen_shared(site.inference.handled, Const(cls))
    return Known(NONE)


@rule(intrinsics.is_handled, splits=1)
def _is_handled(site: Site, raised: Expr) -> Expr:
    cls = raised.type.value if isinstance(raised.type, Const) else raised.cls
    if isinstance(cls, type) and issubclass(cls, BaseException):
        return site.known(site.is_handled(cls))
    # It is a function that makes an exception.
    return site.known(site.heap.watch(site.inference.handled).type is not NEVER)


@rule(intrinsics.throw, splits=1)
def _throw(site: Site, exception: Expr) -> Expr:
    if not isinstance(exception.type, Ref) or not issubclass(exception.type.record.cls, BaseException):
        return FAIL
    site.heap.widen_shared(site.inference.raised, exception.type)
    return Primitive("throw", (exception,), NEVER)


@rule(intrinsics.caught)
def _caught(site: Site) -> Expr:
    raised = site.heap.watch(site.inference.raised).type
    return FAIL if raised is NEVER else Primitive("caught", (), raised)


@rule(intrinsics.attempt)
def _attempt(site: Site, function: Expr) -> Expr:
    return Primitive("attempt", (), BOOL, site.call(function, [], {}))


@rule(intrinsics.same_bits)
def _same_bits(site: Site, left: Expr, right: Expr) -> Expr:
    return Primitive("same_bits", (left, right), BOOL, site.heap.join(left.type, right.type))


@rule(intrinsics.tell_host)
def _tell_host(site: Site, value: Expr) -> Expr:
    formatted_values.note_shown(site.heap, value.type)
    return Primitive("tell_host", (value,), INT)


@rule(intrinsics.is_borrowed, splits=1)
def _is_borrowed(site: Site, value: Expr) -> Expr:
    is_the_rules = isinstance(value.type, Ref) and not value.type.origins & ~(IN_GAME | BY_RULES)
    return site.known(is_the_rules and site.instance.role is Role.STRATEGY)


@rule(intrinsics.in_strategy)
def _in_strategy(site: Site) -> Expr:
    return site.known(site.instance.role is not Role.RULES)


def _pass_on(result: Type, *operations: intrinsics.Intrinsic, splits: int = 4) -> None:
    """For those that need no typing but their result's."""
    for each in operations:
        rule(each, splits=splits)(functools.partial(_as_it_stands, each.name, result))


def _as_it_stands(name: str, result: Type, site: Site, *arguments: Expr) -> Expr:
    return Primitive(name, arguments, result)


_pass_on(INT, heap_intrinsics.load_link, heap_intrinsics.load_linked)
_pass_on(NONE, heap_intrinsics.store_link, heap_intrinsics.store_linked, heap_intrinsics.store_direct)
_pass_on(BOOL, heap_intrinsics.has_links)
_pass_on(INT, heap_intrinsics.direct_mask, heap_intrinsics.load_direct)
_pass_on(INT, intrinsics.call_host, intrinsics.constant_slot, heap_intrinsics.address_of)
_pass_on(NONE, intrinsics.poll, intrinsics.restart, intrinsics.suspend)
_pass_on(NONE, intrinsics.load_position, intrinsics.keep_block, intrinsics.put_block_back)
_pass_on(NEVER, intrinsics.trap)
_pass_on(INT, intrinsics.game_digest, splits=0)


@rule(intrinsics.save_position)
def _save_position(site: Site, address: Expr, canonical: Expr) -> Expr:
    site.heap.watch(site.heap.untidy)
    tidiers = []
    for record in site.heap.records:
        if record.merged_into is None and (tidy := getattr(record.cls, TIDY, None)):
            tidiers.append(site.apply(tidy, Read("", Ref(record, IN_GAME | BY_RULES))))
    return Primitive("save_position", (address, canonical), INT, tuple(tidiers))


@rule(intrinsics.users_line)
def _users_line(site: Site) -> Expr:
    return site.known(site.own_line().line)


def _outlined(name: str, result: Type, site: Site, value: Expr, *rest: Expr) -> Expr:
    _note_texts(site, value.type, set())
    return Primitive(name, (value, *rest), result)


def _note_texts(site: Site, of: Type, met: set[HeapRecord]) -> None:
    """A string is made only if something looks at it."""
    site.heap.note_look(of)
    for part in inner_types(of):
        _note_texts(site, part, met)
    if isinstance(of, Ref) and of.record.is_vector and of.record.root() not in met:
        met.add(of.record.root())
        _note_texts(site, site.heap.read(of.record, ITEMS).type, met)


for _each in (intrinsics.key_of, intrinsics.outline_value, intrinsics.outline_part):
    rule(_each)(functools.partial(_outlined, _each.name, INT))
_pass_on(BOOL, intrinsics.may_change, splits=0)


@rule(intrinsics.outline_position)
def _outline_position(site: Site, game: Expr, hook: Expr) -> Expr:
    site.heap.watch(site.heap.untidy)
    records = [each for each in site.heap.records if each.merged_into is None and hasattr(each.cls, TIDY)]
    hooks = [site.call(hook, [Read("", Ref(record, IN_GAME | BY_RULES)), Read("", INT)], {}) for record in records]
    return Primitive("outline_position", (game,), INT, tuple(hooks))
