"""LLVM IR to object code for this machine, and object code to callable addresses."""

import functools
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import llvmlite.binding as binding

_LOCK = threading.Lock()
_UNROLLED_SIZE, _USUAL_UNROLLED_SIZE = 600, 150
_NEWEST_TRIED = 22


@functools.cache
def host() -> tuple[str, str, str]:
    """What object code depends on: the triple, the processor and its features."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.get_process_triple(), binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()


def version() -> tuple[int, ...]:
    return tuple(binding.llvm_version_info)


def _target_machine(level: int = 2) -> Any:
    triple, cpu, features = host()
    return binding.Target.from_triple(triple).create_target_machine(cpu, features, opt=level, jit=True)


def _parsed(text: str, target: Any) -> Any:
    module = binding.parse_assembly(text, binding.create_context())
    module.triple, module.data_layout = host()[0], str(target.target_data)
    module.verify()
    return module


def optimised(text: str) -> Any:
    target = _target_machine()
    module = _parsed(text, target)
    tuning = binding.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
    builder = binding.create_pass_builder(target, tuning)
    # A loop over the seats is best laid out whole.
    with _option("unroll-threshold-default", _UNROLLED_SIZE, usual=_USUAL_UNROLLED_SIZE):
        builder.getModulePassManager().run(module, builder)
    return module


@contextmanager
def _option(name: str, value: object, usual: object) -> Iterator[None]:
    """Options hold for the whole process, so other users of llvmlite get the usual value back.

    That undoes only those whose value alone counts. Of others, as of -unroll-threshold and -unroll-runtime, LLVM asks
    whether they were ever given. An option that it does not know ends the process.
    """
    if version()[0] > _NEWEST_TRIED:
        yield
        return
    binding.set_option("kibitz", f"-{name}={value}")
    try:
        yield
    finally:
        binding.set_option("kibitz", f"-{name}={usual}")


def _keeping_selects() -> AbstractContextManager[None]:
    """On x86, LLVM turns some selects into branches, in the hope that they can be predicted. Chance's cannot."""
    return _option("x86-cmov-converter", "false", usual="true") if host()[0].startswith("x86_64") else nullcontext()


def object_code(text: str) -> bytes:
    with _LOCK, _keeping_selects():
        return bytes(_target_machine().emit_object(optimised(text)))


def draft_code(text: str) -> bytes:
    """It is made about six times as fast, and runs about five times as slowly."""
    with _LOCK:
        target = _target_machine(0)
        module, passes = _parsed(text, target), binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, binding.create_pass_builder(target, binding.create_pipeline_tuning_options(speed_level=0)))
        return bytes(target.emit_object(module))


class Loaded:
    """The addresses are good for as long as this lives."""

    def __init__(self, code: bytes, names: Sequence[str]) -> None:
        with _LOCK:
            self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _target_machine())
            self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            self.addresses: dict[str, int] = {name: self._engine.get_function_address(name) for name in names}
