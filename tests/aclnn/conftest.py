import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from opgold.cli.commands import doctor
from opgold.runners.cann.runtime import device
from opgold.runners.sim.build import SOURCES, compile_library
from tests.helpers import CATALOGUE, WITH_KERNELS

HERE = Path(__file__).parent


def link(target, *arguments, against=()):
    target.parent.mkdir(parents=True, exist_ok=True)
    libraries = [word for library in against for word in (f"-L{library.parent}", f"-l:{library.name}")]
    compile_library(target, ["-O0", f"-I{SOURCES}", *arguments, "-Wl,--no-as-needed", *libraries])
    return target


@pytest.fixture(scope="session")
def built_install(tmp_path_factory):
    """The simulated device, cut into the libraries of a real install."""
    home = tmp_path_factory.mktemp("cann")
    lib, kernels = home / "lib64", SOURCES / "kernels"
    base = link(lib / "libsimulated.so", *SOURCES.glob("*.c"))
    runtime = link(lib / "libacl_rt.so", HERE / "failing_runtime.c", "-ldl", against=[base])
    link(lib / "libnnopbase.so", "-xc", "/dev/null", against=[runtime])
    link(lib / "libopapi_math.so", kernels / "pad_v2.c", kernels / "circular_pad_grad.c", against=[base])
    link(lib / "libopapi_nn.so", kernels / "conv2d.c", kernels / "repeat_interleave_grad.c", against=[base])
    (home / "share/info/runtime").mkdir(parents=True)
    (home / "share/info/runtime/version.info").write_text("required_package_x_version=1\nVersion=9.1.0\n")
    return home


@dataclass
class Cann:
    home: Path
    log_file: Path

    def vendor(self, folder, *sources, against=("libopapi_math.so",)):
        """Each source is a file, or C text."""
        folder.mkdir(parents=True, exist_ok=True)
        files = [each if isinstance(each, Path) else folder / f"{at}.c" for at, each in enumerate(sources)]
        for file, source in zip(files, sources, strict=True):
            if file != source:
                file.write_text(f'#include "sim.h"\n{source}')
        libraries = [self.home / "lib64" / name for name in against]
        return link(folder / "op_api/lib/libcust_opapi.so", *files, against=libraries)

    def log(self, event):
        """The process and the number of each such event."""
        lines = [line.split() for line in self.log_file.read_text().splitlines()] if self.log_file.exists() else []
        return [(int(process), int(number)) for name, process, number in lines if name == event]


@pytest.fixture
def cann(built_install, tmp_path, monkeypatch):
    home = shutil.copytree(built_install, tmp_path / "my cann")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(home))
    monkeypatch.setenv("ASCEND_OPP_PATH", str(home / "opp"))
    monkeypatch.setenv("RUNTIME_LOG", str(tmp_path / "runtime.log"))
    monkeypatch.setattr(device, "PAUSES", (0, 0, 0))
    installed = [(each, api) for each, api in doctor._apis(CATALOGUE) if each.name in WITH_KERNELS]
    monkeypatch.setattr(doctor, "_apis", lambda catalogue: installed)
    return Cann(home, tmp_path / "runtime.log")
