"""From a kernel file to its parsed module, and the kernel in it that the scenario means."""

import logging
import re
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import PurePosixPath

from simgpu.errors import ScenarioError
from simgpu.kernel.ptx.reading import nvcc
from simgpu.kernel.ptx.reading.excerpt import excerpt
from simgpu.kernel.ptx.reading.host_code import MARK
from simgpu.kernel.ptx.reading.names import find_kernel, matching_kernels
from simgpu.kernel.ptx.reading.parser import parse_module
from simgpu.kernel.ptx.reading.syntax import Function, Module, names_in
from simgpu.kernel.ptx.reading.workspace import COPY_NAME
from simgpu.spec.scenario import FileKernel

_INSTANCE = "simgpu_instance"
_ASSEMBLY = re.compile(r"// begin inline asm\n(?:(?![ \t]*// (?:begin|end) inline asm).*\n)*")
_PLACE = re.compile(r"^[ \t]*\.loc[ \t].*", re.MULTILINE)


@dataclass(frozen=True)
class LoadedKernel:
    module: Module
    entry: Function
    ptx: str

    @cached_property
    def own_ptx(self) -> str:
        """A module with only this kernel and what it uses."""
        return excerpt(self.ptx, self.module, self.entry.name)


def is_ptx(kernel: FileKernel) -> bool:
    return kernel.source.file.lower().endswith(".ptx")


def load_kernel(kernel: FileKernel, architecture: int) -> LoadedKernel:
    file = kernel.source.file
    if not is_ptx(kernel):
        return _load_cuda(kernel, architecture)
    for key in ("defines", "options"):
        if getattr(kernel, key):
            raise ScenarioError(
                f"{kernel.place}: `{key}` need a .cu file; {file} is compiled already"
            )
    module = _parse_ptx(kernel.source.text, file)
    entry = find_kernel(module, kernel.name, file, kernel.place)
    return LoadedKernel(module, entry, kernel.source.text)


def _load_cuda(kernel: FileKernel, architecture: int) -> LoadedKernel:
    file, compiled = kernel.source.file, nvcc.compile_cuda(kernel, architecture)
    module, entry = parse_compiled(compiled.ptx, file), None
    if kernel.name and not matching_kernels(module, kernel.name):
        # Have the compiler look the name up. That also makes a template that the file never uses.
        epilogue = f'#line 1 "name"\n__device__ void* {_INSTANCE} = (void*){kernel.name};'
        instantiated = nvcc.compile_cuda(kernel, architecture, epilogue)
        if (entry := _instance(instantiated, kernel)) or "<" in kernel.name:
            compiled, module = instantiated, parse_compiled(instantiated.ptx, file)
    is_found = entry or matching_kernels(module, kernel.name)
    if (compiled.failures and not is_found) or (compiled.lost_a_kernel and not kernel.name):
        raise compiled.complaint(kernel)
    entry = entry or find_kernel(module, kernel.name, file, kernel.place)
    loaded = LoadedKernel(module, entry, compiled.ptx)
    if not compiled.is_whole and MARK in loaded.own_ptx:
        raise compiled.complaint(kernel, loaded.own_ptx)
    if compiled.missing or not compiled.is_whole:
        _note_left_out(file, *compiled.missing)
    return loaded


def _instance(compiled: nvcc.Compiled, kernel: FileKernel) -> Function | None:
    module = parse_compiled(compiled.ptx, kernel.source.file)
    if not (pointer := module.variables.get(_INSTANCE)):
        return None
    symbol = next(iter(names_in(*pointer.init)), "")
    if symbol not in module.functions or not module.functions[symbol].is_kernel:
        raise ScenarioError(f"{kernel.place}: {kernel.name} is not a __global__ function")
    return module.functions[symbol]


@cache  # so that it is said once
def _note_left_out(file: str, *missing: str) -> None:
    cause = f"without {', '.join(missing)} (not found)" if missing else "here"
    logging.getLogger("simgpu").warning(
        "%s: code that does not compile %s is left out; the kernel uses none of it.", file, cause
    )


@lru_cache(maxsize=8)
def parse_compiled(ptx: str, file: str) -> Module:
    module = parse_module(ptx, f"{file} (as PTX)")
    files = {n: file if name.endswith(COPY_NAME) else name for n, name in module.files.items()}
    return replace(module, files=files)


@lru_cache(maxsize=8)
def _parse_ptx(ptx: str, file: str) -> Module:
    """Places are the PTX's own lines, unless it says that it came from Python, as Triton's does."""
    module = parse_module(_ASSEMBLY.sub(_without_places, ptx.rstrip("\0")), file)
    paths = {n: PurePosixPath(name) for n, name in module.files.items()}
    return replace(
        module, files={n: path.name for n, path in paths.items() if path.suffix == ".py"}
    )


def _without_places(assembly: re.Match[str]) -> str:
    """LLVM counts each line of inline assembly as one more of the source. Offsets are kept."""
    return _PLACE.sub(lambda place: " " * len(place[0]), assembly[0])
