"""Picks the instance of a function that a call enters."""

from collections.abc import Hashable
from typing import Any

from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front.code import Code
from kibitz.compiler.infer.site import Site
from kibitz.compiler.infer.typed import Expr, Instance, Invoke, Role, Start
from kibitz.compiler.infer.types import Generator, Type, Union, holds_generator, kind, shape

DEEPEST_CALLS = 400


def enter(site: Site, code: Code, arguments: list[Expr], marks: dict[str, Any], role: Role | None) -> Expr:
    role = role or site.instance.role
    if role is Role.STRATEGY and "kibitz_unobserved" in marks:
        role = Role.UNOBSERVED
    types = [value.type for value in arguments]
    is_shared = "kibitz_shared" in marks or not (code.is_library or code.name == "<genexpr>")
    if not is_shared and (pooled := _pooled_instance(site, code, role, types)):
        return Invoke(pooled, tuple(arguments), pooled.result)
    instance = _shared_instance(site, code, role, types) if is_shared else _own_instance(site, code, role, types)
    is_new = not instance.entries
    instance.is_rare, instance.stays_apart = "kibitz_rare" in marks, "kibitz_apart" in marks
    instance.is_memoised = "kibitz_memoised" in marks
    for place, its_type in enumerate(types):
        joined = site.heap.join(instance.parameters[place], its_type)
        if joined is not instance.parameters[place]:
            instance.parameters[place], instance.is_stale = joined, True
    reach(site, instance)
    if not code.is_generator:
        if is_new and not is_shared and _may_serve_all(instance) and instance.parameters == types:
            instance.is_pooled = True
            site.inference.pool[code, role, *types] = instance
            del site.instance.callee_at[_call_key(site, code, types)]
        return Invoke(instance, tuple(arguments), instance.result)
    state = Start(instance, tuple(arguments), Generator(instance))
    # A user's generator may hold one of its own kind, which could not be laid out by value.
    return site.lasting(state) if is_shared and not code.is_library and _is_in_generator(site.instance) else state


def _pooled_instance(site: Site, code: Code, role: Role, types: list[Type]) -> Instance | None:
    """Most calls of the library are alike in every type, and one instance can then serve them all."""
    if code.is_generator or _call_key(site, code, types) in site.instance.callee_at:
        return None
    found = site.inference.pool.get((code, role, *types))
    if found is None or not _may_serve_all(found) or found in site.inference.active:
        return None
    site.inference.visit(found)
    if not _may_serve_all(found):
        return None
    reach(site, found)
    return found


def _may_serve_all(instance: Instance) -> bool:
    """An iterator's type is its instance, which must stay the same as the call's types widen."""
    return not instance.is_tied and not holds_generator(instance.result)


def _is_in_generator(instance: Instance) -> bool:
    return instance.code.is_generator if instance.parent is None else _is_in_generator(instance.parent)


def reach(site: Site, callee: Instance) -> None:
    if len(site.inference.active) > DEEPEST_CALLS:
        raise Unsupported("calls that nest ever deeper, each with other types")
    # The caller signs up last, or the callee's first result would mark it stale for no reason.
    site.inference.visit(callee)
    callee.callers[site.instance] = None
    site.instance.callees[callee] = None


def _shared_instance(site: Site, code: Code, role: Role, types: list[Type]) -> Instance:
    inference, chosen = site.inference, site.instance.callee_at
    shapes = tuple(map(shape, types))
    if recursive := chosen.get((site.statement, code, "recursive")):
        return recursive
    key = _call_key(site, code, types)
    if key in chosen and shapes == tuple(map(shape, chosen[key].parameters)):
        return chosen[key]
    if not code.is_library:
        # Recursion gets one instance, or a list made at each level would need a new one for ever.
        for active in reversed(inference.active):
            if active.code is code and active.role is role:
                chosen[site.statement, code, "recursive"] = active
                return active
    if (code, role, shapes) not in inference.shared:
        inference.shared[code, role, shapes] = inference.new_instance(code, role, list(types), None, site.at)
    chosen[key] = inference.shared[code, role, shapes]
    return chosen[key]


def _own_instance(site: Site, code: Code, role: Role, types: list[Type]) -> Instance:
    chosen = site.instance.callee_at
    key = _call_key(site, code, types)
    if key not in chosen:
        above: Instance | None = site.instance
        while above and not (above.code is code and list(map(shape, above.parameters)) == list(map(shape, types))):
            above = None if above.is_pooled else above.parent
        if above is not None:
            site.instance.tie()
        chosen[key] = above or site.inference.new_instance(code, role, list(types), site.instance, site.at)
    return chosen[key]


def _call_key(site: Site, code: Code, types: list[Type]) -> Hashable:
    return site.statement, code, tuple(map(_rough_kind, types))


def _rough_kind(of: Type) -> Hashable:
    """Keeps the cases of one statement apart, and stays the same as a union grows."""
    return Union if isinstance(of, Union) else kind(of)
