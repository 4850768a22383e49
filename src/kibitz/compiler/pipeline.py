"""The passes, from Python functions to object code."""

import dataclasses
import time
import zlib

from kibitz.compiler import llvm
from kibitz.compiler.back.line_profile import LineProfile
from kibitz.compiler.back.program import ProgramWriter
from kibitz.compiler.errors import OutsideSubset, Uncompilable, Unsupported, own_fault
from kibitz.compiler.infer.classes import class_attribute
from kibitz.compiler.infer.heap import Heap
from kibitz.compiler.infer.inference import Inference
from kibitz.compiler.program import Draft, Program, Source
from kibitz.rules.source.error_messages import room_to_recurse
from kibitz.rules.source.gc_pause import no_collections
from kibitz.rules.source.places import place_of

_DEEPEST_STACK = 20_000  # the passes follow the program's calls, with a dozen frames of their own for each
# In lines of IR. A draft's frame takes a few bytes for each, and the deepest recursion must fit in a megabyte or two.
_LONGEST_DRAFT_RECURSION = 1200


def compile_program(source: Source) -> Program:
    """Raises `OutsideSubset` for whatever goes wrong, since the Python engine can still play the rules."""
    # A notebook may have given a class another method since the last compile.
    class_attribute.cache_clear()
    try:
        # The passes make many objects that live to the end, and collections would go over them again and again.
        with room_to_recurse(_DEEPEST_STACK), no_collections():
            return _compile(source)
    except OutsideSubset:
        raise
    except Unsupported as problem:
        raise _in_the_game(source, problem) from None
    except RecursionError:
        raise _in_the_game(source, Unsupported("data that nests too deeply", "Keep it in a list.")) from None
    except Exception as error:
        raise _in_the_game(source, own_fault(error)) from error


def _compile(source: Source) -> Program:
    heap = Heap(source.game, source.memories, source.merges_equal_objects)
    heap.makes_all_strings = source.makes_all_strings
    entries = Inference(heap, source.overloads, is_outlined=source.is_outlined).run(source.entries)
    if heap.could_tell_merged_objects():
        return _compile(dataclasses.replace(source, merges_equal_objects=False))
    writer = ProgramWriter(heap, entries)
    writer.packer.copies_items = source.packs_quickly
    writer.profile = LineProfile(heap.register_file) if source.is_profiled else None
    text = writer.write()
    is_draft, began = source.may_draft and writer.lines_in_recursion <= _LONGEST_DRAFT_RECURSION, time.thread_time()
    code = llvm.draft_code(text) if is_draft else llvm.object_code(text)
    return Program(
        object_code=code,
        draft=Draft(zlib.compress(text.encode(), 1), time.thread_time() - began) if is_draft else None,
        entries=tuple(entry.__name__ for entry in source.entries),
        image=bytes(writer.module.image.bytes),
        pinned=writer.packer.pinned,
        strings=writer.module.layout.strings,
        constant_slots=writer.constant_slots,
        forms=writer.packer.forms(),
        first_registers=heap.register_file.firsts,
        legend=writer.outliner.legend(),
        patches=tuple(writer.module.image.patches),
        lines=() if writer.profile is None else tuple((at.file, at.line) for at in writer.profile.lines),
        used_fields=frozenset((record.cls.__name__, name) for record in heap.records for name in record.fields),
    )


def _in_the_game(source: Source, problem: Unsupported) -> OutsideSubset:
    place = place_of(type(source.game))
    file, line = (place.file, place.line) if place else (type(source.game).__name__, 1)
    return OutsideSubset([Uncompilable(file, line, problem.construct, problem.advice)])
