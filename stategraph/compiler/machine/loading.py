"""Loading machine code, and keeping that of the kernels on disk.

A kernel is the function `kernel` of a module: it takes an address and returns a number. Numba
compiles it once, and later runs need only llvmlite, which loads in a tenth of Numba's time. Kernels
are called through ctypes, which releases the GIL.
"""

import ctypes
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from threading import RLock
from typing import ParamSpec

import llvmlite
import llvmlite.binding as llvm

from stategraph.compiler.refusal import Refusal
from stategraph.errors import FormatError
from stategraph.files import replacing

VM = "compiler/machine/vm.py"

_PACKAGE = Path(__file__).parents[2]
_SHARED = "compiler/machine/instructions.py", "compiler/machine/intrinsics.py"
_DIGEST = hashlib.sha256().digest_size
_Arguments = ParamSpec("_Arguments")

LOCK = RLock()
"""LLVM is not safe for several threads at once."""
if hasattr(os, "register_at_fork"):  # or a child could wait for a thread that it does not have
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )


def target(level: int) -> llvm.TargetMachine:
    """This processor, with so much effort spent on its code."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = ""
    with suppress(RuntimeError):  # some systems do not tell
        features = llvm.get_host_cpu_features().flatten()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=features, opt=level, jit=True
    )


class Function:
    """Machine code in memory, which stays there as long as this does."""

    def __init__(self, code: bytes) -> None:
        """`code` is an object file that defines `run`."""
        with LOCK:
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target(0))
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            self.address: int = self._engine.get_function_address("run")
        self.run: Callable[[int], int] = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(
            self.address
        )


def made_once(make: Callable[_Arguments, Function]) -> Callable[_Arguments, Function]:
    """With a plain cache, two threads may each make a function, and one is freed while it runs."""
    cached: Callable[..., Function] = cache(make)

    @wraps(make)
    def get(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> Function:
        with LOCK:
            return cached(*arguments, **named)

    return get


@made_once
def kernel(module: str, *uses: str) -> Function:
    """The kernel in this file of the package. It also `uses` what other files define."""
    return Function(_stored(module, *uses) or _compile(module, *uses))


def is_stored(module: str, *uses: str) -> bool:
    """Whether a kernel can be had without the seconds that Numba takes to compile it."""
    return _stored(module, *uses) is not None


def _places(module: str) -> Iterator[Path]:
    name = f"{Path(module).stem}.{llvm.get_host_cpu_name()}.kernel"
    if folder := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(folder, "stategraph", name)
    else:
        yield (_PACKAGE / module).parent / "__pycache__" / name
        yield Path(os.path.expanduser("~/.cache/stategraph"), name)


def _seal(code: bytes, *sources: str) -> bytes:
    """Differs if the code is damaged, or was made from other sources or for another machine."""
    digest = hashlib.sha256(code + llvmlite.__version__.encode())
    with suppress(RuntimeError):
        digest.update(llvm.get_host_cpu_features().flatten().encode())
    for source in (*sources, *_SHARED):
        digest.update((_PACKAGE / source).read_bytes())
    return digest.digest()


def _stored(module: str, *uses: str) -> bytes | None:
    for place in _places(module):
        with suppress(OSError):
            held = place.read_bytes()
            if held[:_DIGEST] == _seal(held[_DIGEST:], module, *uses):
                return held[_DIGEST:]
    return None


def _compile(module: str, *uses: str) -> bytes:
    try:
        import numba
    except (ImportError, OSError) as error:  # as beside a numpy that is too new for it
        raise Refusal(f"Numba cannot be loaded ({error})", lasting=True) from error
    if numba.config.DISABLE_JIT:
        raise Refusal("NUMBA_DISABLE_JIT is set", lasting=True)
    function = import_module(f"stategraph.{module.removesuffix('.py').replace('/', '.')}").kernel
    compiled = numba.cfunc("int64(int64)", _nrt=False, error_model="numpy")(function)
    with LOCK:
        # Without the wrapper's report of errors, of which there are none, it needs no library.
        made, machine = llvm.parse_assembly(compiled.inspect_llvm()), target(3)
        for part in (*made.functions, *made.global_variables):
            if part.name == compiled.native_name:
                part.name = "run"
            elif not part.is_declaration:
                part.linkage = "internal"
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        passes.getModulePassManager().run(made, passes)
        code: bytes = machine.emit_object(made)
    for place in _places(module):
        with suppress(OSError, FormatError):
            place.parent.mkdir(parents=True, exist_ok=True)
            with replacing(place, FormatError) as scratch:
                scratch.write_bytes(_seal(code, module, *uses) + code)
            break
    return code
