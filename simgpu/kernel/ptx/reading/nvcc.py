"""Compile CUDA C++ to PTX with the nvcc in NVIDIA's wheels, which needs no GPU.

nvcc hands its arguments to a shell, so none comes from the user: the source is copied to a fixed
name, `defines` become a header, and include folders are reached through links.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from simgpu.cache import remembered
from simgpu.errors import ScenarioError
from simgpu.kernel.ptx.reading.toolkit import HEADER_LIST, Toolkit, find_toolkit, scratch_folder
from simgpu.spec.scenario import FileKernel, Param

#: What this nvcc can compile for. Older chips run the code of the first.
ARCHITECTURES = (75, 80, 86, 87, 89, 90, 100, 103, 120, 121)
#: What the source is called while it is compiled.
COPY_NAME = "simgpu-kernel.cu"
_DEFINES, _OUTPUT, _LINK = "simgpu-defines.h", "kernel.ptx", "simgpu-folder-"
#: None of these changes the code that is generated.
_OPTIONS = (
    *("-ptx", "-lineinfo", "-w", "-allow-unsupported-compiler"),
    *("--expt-relaxed-constexpr", "--extended-lambda", "-include", _DEFINES, "-o", _OUTPUT),
)
_MAX_MESSAGE_LINES = 20


def architecture_for(compute_capability: int) -> int:
    return max(each for each in ARCHITECTURES if each <= max(compute_capability, ARCHITECTURES[0]))


def compile_cuda(kernel: FileKernel, architecture: int, epilogue: str = "") -> str:
    """The PTX of a .cu file, with `epilogue` added after its last line."""
    toolkit = find_toolkit(kernel.place)
    defines = "".join(_define(name, value, kernel.place) for name, value in kernel.defines.items())
    texts = {COPY_NAME: f"{kernel.source.text}\n{epilogue}\n", _DEFINES: defines}
    folders = [folder.resolve() for folder in kernel.include]

    def compile_afresh() -> tuple[str, list[Path]]:
        with scratch_folder() as scratch:
            for name, text in texts.items():
                (scratch / name).write_text(text, encoding="utf-8", errors="replace")
            options = [f"-arch=sm_{architecture}", *_OPTIONS, *_link(folders, scratch), COPY_NAME]
            succeeded, log = toolkit.run("nvcc", options, scratch, kernel.source.file)
            if not succeeded:
                raise _complaint(log, kernel.source.file)
            ptx = (scratch / _OUTPUT).read_text("utf-8", "replace")
            return _without_scratch(ptx), _headers(scratch, folders, toolkit)

    key = (toolkit.versions, _OPTIONS, architecture, texts, [str(each) for each in folders])
    return remembered("nvcc", key, compile_afresh)


def count_registers(ptx: str, entry: str, architecture: int, kernel: FileKernel) -> int:
    """The registers per thread that ptxas gives a kernel."""
    toolkit = find_toolkit(kernel.place)
    options = [f"-arch=sm_{architecture}", "-v", f"--entry={entry}", _OUTPUT]

    def assemble() -> tuple[str, list[Path]]:
        with scratch_folder() as scratch:
            (scratch / _OUTPUT).write_text(ptx, encoding="utf-8")
            _, log = toolkit.run("ptxas", options, scratch, kernel.source.file)
        if not (found := re.search(r"Used (\d+) registers", log)):
            raise _complaint(log, kernel.source.file)
        return found[1], []

    return int(remembered("nvcc", (toolkit.versions, options, ptx), assemble))


def _define(name: str, value: Param, place: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ScenarioError(f"{place}: {name!r} under `defines` is not the name of a macro")
    if re.search(r"[\r\n]|\\\s*$", str(value)):
        raise ScenarioError(f"{place}: the value of {name} under `defines` must be one line")
    return f"#define {name} {int(value) if isinstance(value, bool) else value}\n"


def _link(folders: Sequence[Path], scratch: Path) -> list[str]:
    """The options that search the folders. The first, the file's own, serves only "quotes"."""
    for number, folder in enumerate(folders):
        (scratch / f"{_LINK}{number}").symlink_to(folder)
    return [f"-Xcompiler=-iquote{_LINK}0", *(f"-I{_LINK}{n}" for n in range(1, len(folders)))]


def _without_scratch(text: str) -> str:
    """Name files as the user's `#include` lines do."""
    scratch = r"(?<![^\s\"])[^\s\"]*?"
    return re.sub(rf"{scratch}(?:{_LINK}\d+/|(?={COPY_NAME}|{_DEFINES}))", "", text)


def _headers(scratch: Path, folders: Sequence[Path], toolkit: Toolkit) -> list[Path]:
    """The user's headers that were read, and each place where one could appear instead."""
    rules = (scratch / HEADER_LIST).read_text("utf-8", "surrogateescape")
    headers = []
    for word in re.findall(r"(?:\\.|[^\s\\])+", rules):
        path = Path(re.sub(r"\\(?=[ #])|\$(?=\$)", "", word))  # make's escapes
        if word.startswith(_LINK):
            headers += [folder.joinpath(*path.parts[1:]) for folder in folders]
        elif path.is_absolute() and path.exists() and toolkit.root not in path.resolve().parents:
            headers.append(path)
    return headers


def _complaint(log: str, file: str) -> ScenarioError:
    """The compiler's message, with places written `file:line` as everywhere else."""
    if "Failed to preprocess host compiler properties" in log or "cc1plus" in log:
        return ScenarioError(f"{file}: nvcc needs g++ on the PATH. It said: {log.strip()}")
    log = re.sub(r"^(\S.*?)\((\d+)\): ", r"\1:\2: ", _without_scratch(log), flags=re.MULTILINE)
    log = log.replace(COPY_NAME, file).replace(_DEFINES, "defines")
    message = "\n".join([line for line in log.splitlines() if line.strip()][:_MAX_MESSAGE_LINES])
    placed = message.startswith(file)
    return ScenarioError(message if placed else f"{file} does not compile:\n{message}")
