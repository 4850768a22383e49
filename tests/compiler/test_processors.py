"""The compiler's output suits other machines than this one."""

import platform

import llvmlite.binding as binding
import pytest

import kibitz
from kibitz.compiler import llvm

GAMES = ["pairs", "hearts"]
# With the bytes that begin its kind of object file. On Windows, llvmlite's JIT loads ELF.
TARGETS = [
    ("aarch64-unknown-linux-gnu", "generic", b"\x7fELF"),
    ("arm64-apple-darwin23.0.0", "apple-m1", b"\xcf\xfa\xed\xfe"),
    ("x86_64-pc-windows-msvc-elf", "x86-64", b"\x7fELF"),
]


class Written(BaseException):
    """The compiler would take an `Exception` for a reason to fall back."""


@pytest.fixture(scope="module", params=GAMES)
def ir(request, tmp_path_factory):
    def stop(text):
        raise Written(text)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Written) as written:
        patch.setenv("KIBITZ_CACHE", str(tmp_path_factory.mktemp("empty")))
        patch.setenv("KIBITZ_TUNE", "1")
        patch.setattr(llvm, "object_code", stop)
        kibitz.simulate(request.param, games=1)
    return written.value.args[0]


@pytest.mark.parametrize(("triple", "processor", "magic"), TARGETS, ids=[target[0] for target in TARGETS])
def test_it_compiles_for_another_platform(ir, triple, processor, magic, monkeypatch):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        binding.Target.from_triple(triple)
    except RuntimeError:
        pytest.skip(f"this llvmlite cannot compile for {triple}")
    monkeypatch.setattr(llvm, "host", lambda: (triple, processor, ""))
    assert llvm.object_code(ir).startswith(magic)


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs an x86-64 processor")
@pytest.mark.parametrize("game", GAMES)
def test_it_plays_right_on_the_first_x86_64_processors(game, monkeypatch):
    triple = llvm.host()[0]
    monkeypatch.setattr(llvm, "host", lambda: (triple, "x86-64", ""))
    native, python = (kibitz.simulate(game, games=40, seed=1, engine=engine) for engine in ("native", "python"))
    assert (native.seats, native.tallies, native.options) == (python.seats, python.tallies, python.options)
