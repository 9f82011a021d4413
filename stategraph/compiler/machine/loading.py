"""Loading machine code, and keeping that of the kernels in the user's cache folder.

A kernel is the function `kernel` of a module: it takes an address and returns a number. Numba
compiles it once, and later runs need only llvmlite, which loads in a tenth of Numba's time. Kernels
are called through ctypes, which releases the GIL.
"""

import ctypes
import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module, metadata
from pathlib import Path
from threading import RLock
from typing import ParamSpec

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

from stategraph.compiler.refusal import Refusal
from stategraph.errors import FormatError
from stategraph.files import replacing

VM = "compiler/machine/vm.py"

_PACKAGE = Path(__file__).parents[2]
_SHARED = (
    "compiler/machine/instructions.py",
    "compiler/machine/intrinsics.py",
    "compiler/machine/loading.py",
)
"""The files that every kernel's code depends on."""
_DIGEST = hashlib.sha256().digest_size
_Arguments = ParamSpec("_Arguments")

LOCK = RLock()
"""LLVM is not safe for several threads at once."""
if hasattr(os, "register_at_fork"):  # or a child could wait for a thread that it does not have
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )


def _processor_features() -> str:
    with suppress(RuntimeError):  # some systems do not tell
        return str(llvm.get_host_cpu_features().flatten())
    return ""


def target(level: int) -> llvm.TargetMachine:
    """This processor as LLVM's target, at a level of optimisation."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=_processor_features(), opt=level, jit=True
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
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
        self.run: Callable[[int], int] = signature(self.address)


def made_once(make: Callable[_Arguments, Function]) -> Callable[_Arguments, Function]:
    """Cache a maker of functions, under the lock.

    With a plain cache, two threads may each make a function, and one is freed while it runs.
    """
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


def place_of(module: str, *uses: str) -> Path:
    """A kernel's file. It is named after all that the code depends on, so any number of installs
    and machines can share the folder."""
    machine = llvm.get_process_triple(), llvm.get_host_cpu_name(), _processor_features()
    tools = llvmlite.__version__, _numba_version()
    key = hashlib.sha256(repr((machine, tools)).encode())
    for source in (module, *uses, *_SHARED):
        key.update((_PACKAGE / source).read_bytes())
    name = f"{Path(module).stem}.{key.hexdigest()[:32]}.kernel"
    if folder := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(folder, "stategraph", name)
    return user_cache_path("stategraph", appauthor=False).expanduser() / name


@cache
def _numba_version() -> str | None:
    try:
        return metadata.version("numba")
    except metadata.PackageNotFoundError:
        return None


def may_have_numba() -> bool:
    """As far as that can be told without the time that importing it takes."""
    return _numba_version() is not None and os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0")


def _checksum(code: bytes) -> bytes:
    return hashlib.sha256(code).digest()


def _stored(module: str, *uses: str) -> bytes | None:
    """The kernel's object file from the cache folder, if it is there and undamaged."""
    with suppress(OSError, RuntimeError):  # the second if the user has no home folder
        stored = place_of(module, *uses).read_bytes()
        checksum = stored[:_DIGEST]
        code = stored[_DIGEST:]
        if checksum == _checksum(code):
            return code
    return None


def _compile(module: str, *uses: str) -> bytes:
    """Have Numba make the kernel's object file, and store that if the folder allows."""
    try:
        import numba
    except (ImportError, OSError) as error:  # as beside a numpy that is too new for it
        raise Refusal(f"Numba cannot be loaded ({error})", lasting=True) from error
    if numba.config.DISABLE_JIT:
        raise Refusal("NUMBA_DISABLE_JIT is set", lasting=True)
    function = import_module(f"stategraph.{module.removesuffix('.py').replace('/', '.')}").kernel
    compiled = numba.cfunc("int64(int64)", _nrt=False, error_model="numpy")(function)
    with LOCK:
        # Only Numba's wrapper calls Numba's library, to report errors that a kernel never has. With
        # all but the kernel itself made internal, LLVM drops that wrapper.
        parsed = llvm.parse_assembly(compiled.inspect_llvm())
        machine = target(3)
        for part in (*parsed.functions, *parsed.global_variables):
            if part.name == compiled.native_name:
                part.name = "run"
            elif not part.is_declaration:
                part.linkage = "internal"
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        passes.getModulePassManager().run(parsed, passes)
        code: bytes = machine.emit_object(parsed)
    with suppress(OSError, RuntimeError, FormatError):  # then the next run compiles it again
        place = place_of(module, *uses)
        place.parent.mkdir(parents=True, exist_ok=True)
        with replacing(place, FormatError) as scratch:
            scratch.write_bytes(_checksum(code) + code)
    return code
