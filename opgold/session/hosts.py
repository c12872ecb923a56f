"""What a machine has for a backend: this one, or that of a remote worker, which is asked through execnet."""

import os
import pickle
import platform
import re
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import execnet
import xxhash
from pydantic import TypeAdapter

from opgold import __version__
from opgold.runners.backend import Machine, Settings
from opgold.runners.registry import backend_named
from opgold.system.errors import InputError, describe
from opgold.system.memory_budget import free_memory

LOCAL = "popen"  # execnet's name for a process on this machine
_SECONDS_TO_ANSWER = 120
_QUESTION = "asked = channel.receive(); from opgold.session.hosts import answer; channel.send(answer(*asked))"


@dataclass(frozen=True)
class Host:
    name: str  # empty for this machine, in a run that has no other
    machine: Machine
    memory: int = field(default_factory=free_memory, compare=False)


@dataclass(frozen=True)
class Worker:
    spec: str  # execnet's
    host: Host


class Place(NamedTuple):
    host: str
    device: int | None


def least_used(host: Host, devices: Sequence[int], in_use: Sequence[Place]) -> Place:
    """For a new worker: the device of its machine that has the fewest."""
    return min([Place(host.name, device) for device in devices] or [Place(host.name, None)], key=in_use.count)


def this_host(settings: Settings, name: str = "") -> Host:
    return Host(name, backend_named(settings.backend).probe(settings))


def check_alike(hosts: Sequence[Host], devices: Sequence[int]) -> None:
    """One run has one heading, so its chips must be alike."""
    kinds = {}
    for host in hosts:
        machine, where = host.machine, f" on {host.name}" if host.name else ""
        if devices and machine.devices is not None and max(devices) >= machine.devices:
            raise InputError(f"there is no device {max(devices)}{where}: it has {machine.devices}, numbered from 0")
        software = "".join(f" with {name} {version}" for name, version in machine.versions.items() if machine.chip)
        kinds[f"{'simulated ' if machine.simulated else ''}{machine.soc}{software}"] = host.name
    if len(kinds) > 1:
        raise InputError("the workers differ: " + ", ".join(f"{name} has {kind}" for kind, name in kinds.items()))


def workers_of(written: Sequence[str], settings: Settings) -> list[Worker]:
    """From the values of --tx. Each machine is asked before any case runs, so that a fault has a clear message."""
    specs = [spec for text in written for spec in _multiplied(text)]
    addresses = [spec.partition("//")[0] for spec in specs if spec.startswith("socket=")]
    if doubled := next((address for address in addresses if addresses.count(address) > 1), None):
        raise InputError(f"--tx {doubled} is given twice, but a socket server takes one worker at a time")
    hosts = {
        spec: this_host(settings, platform.node()) if spec == LOCAL else _asked(spec, settings)
        for spec in dict.fromkeys(specs)
    }
    return [Worker(spec, hosts[spec]) for spec in specs]


def answer(build: str, settings: bytes) -> tuple[bool, str]:
    """On the remote machine: its `Host` as JSON, or what is wrong."""
    if build != _build():  # cases travel as pickles, and verdicts must come from one set of rules
        return False, f"it has opgold {_build()}, not {build}; install the same one there"
    try:
        host = this_host(pickle.loads(settings), platform.node())
    except (InputError, OSError) as error:
        return False, str(error)
    return True, TypeAdapter(Host).dump_json(host).decode()


def _multiplied(text: str) -> list[str]:
    form = re.fullmatch(r"(?:([1-9][0-9]{0,3})\*)?((?:popen|ssh=[^/]+|socket=[^/:]+:[0-9]{1,5})(?://.+)?)", text)
    if not form:
        raise InputError(f"--tx takes ssh=HOST, socket=HOST:PORT or popen, as pytest-xdist does, not {describe(text)}")
    return [form[2]] * int(form[1] or 1)


def _asked(spec: str, settings: Settings) -> Host:
    group = execnet.Group(execmodel="main_thread_only")
    with ExitStack() as stack:
        stack.callback(group.terminate, 10)
        stack.callback(socket.setdefaulttimeout, socket.getdefaulttimeout())
        socket.setdefaulttimeout(_SECONDS_TO_ANSWER)  # a server that is busy with another run never answers
        try:
            channel = group.makegateway(spec).remote_exec(_QUESTION)
            channel.send((_build(), pickle.dumps(settings)))
            is_ready, text = channel.receive()
        except execnet.RemoteError as error:
            is_ready, text = False, f"this opgold does not start there: {str(error).strip().splitlines()[-1]}"
        except Exception as error:  # execnet has many for a machine that is not there, and for a bad spec
            is_ready, text = False, f"no worker answers ({type(error).__name__}: {error})"
    if not is_ready:
        raise InputError(f"--tx {spec}: {text}")
    return TypeAdapter(Host).validate_json(text)


def _build() -> str:
    walk = os.walk(Path(__file__).parents[1], followlinks=True)  # a checkout has links
    sources = sorted(Path(folder, name) for folder, _, names in walk for name in names if name.endswith(".py"))
    return f"{__version__} ({xxhash.xxh32_hexdigest(b''.join(map(Path.read_bytes, sources)))})"
