"""The first visible card, through ACL. Every status becomes an error with ACL's own message."""

import atexit
import dataclasses
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from ctypes import byref, c_bool, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p

import ascops
from ascops import Array, BackendError, Platform
from ascops_devkit.npu._toolkit import Toolkit

_DEVICE = 0
_CHIPS = {2201: "ascend910b", 3510: "ascend950"}
# The functions of acl.asc, and the calls of ACL that they make.
_WRAPPED = {"ascops_init": "aclInit", "ascops_malloc": "aclrtMalloc", "ascops_copy": "aclrtMemcpy"}


class Card:
    def __init__(self) -> None:
        self.toolkit = Toolkit()
        self._acl = self.toolkit.runtime()
        self._acl.aclGetRecentErrMsg.restype = c_char_p
        self._process = os.getpid()
        self._thread = threading.local()
        with ExitStack() as stack:
            ours, count = c_bool(), c_uint32()
            self._call("ascops_init", byref(ours))
            if ours:
                stack.enter_context(self._finally("aclFinalize"))
            try:
                self._call("aclrtGetDeviceCount", byref(count))
            except BackendError as error:
                raise BackendError(
                    f"the toolkit is installed, but finds no card: {error}"
                ) from None
            if not count:
                raise BackendError("the toolkit is installed, but finds no card")
            self._select()
            if ours:
                stack.enter_context(self._finally("aclrtResetDevice", _DEVICE))
            self.platform = self._describe()
            atexit.register(self._close, stack.pop_all().close)

    @contextmanager
    def stream(self) -> Iterator[c_void_p]:
        if os.getpid() != self._process:
            raise BackendError("a forked process cannot use its parent's card; spawn it instead")
        self._select()
        stream = c_void_p()
        self._call("aclrtCreateStream", byref(stream))
        with self._finally("aclrtDestroyStream", stream):
            yield stream

    @contextmanager
    def launching(self, kernel: str) -> Iterator[None]:
        """`<<<>>>` returns nothing, and waiting for a kernel that was refused succeeds."""
        self._acl.ascops_last_error()  # An earlier call's failure is not this launch's.
        yield
        self._check(f"the launch of {kernel}", self._acl.ascops_last_error())

    def synchronize(self, stream: c_void_p) -> None:
        self._call("aclrtSynchronizeStream", stream)

    @contextmanager
    def memory(self, nbytes: int) -> Iterator[c_void_p]:
        address = c_void_p()
        self._call("ascops_malloc", byref(address), c_size_t(nbytes))
        with self._finally("aclrtFree", address):
            yield address

    def copy(self, device: c_void_p, host: Array, *, to_device: bool) -> None:
        ends = (device, c_void_p(host.ctypes.data))
        to, source = ends if to_device else reversed(ends)
        self._call("ascops_copy", to, source, c_size_t(host.nbytes), c_bool(to_device))

    def _select(self) -> None:
        """Each thread has a current device of its own."""
        if not hasattr(self._thread, "selected"):
            self._call("aclrtSetDevice", _DEVICE)
            self._thread.selected = True

    def _describe(self) -> Platform:
        cores, cube_cores, ub_bytes = c_uint64(), c_uint64(), c_uint64()
        arch = self._acl.ascops_describe(byref(cores), byref(cube_cores), byref(ub_bytes))
        if arch not in _CHIPS:
            raise BackendError("the card must be of architecture 2201 (Atlas A2, A3) or 3510 (950)")
        chip = ascops.platform(_CHIPS[arch])
        # The reported size may include the part that the toolkit reserves; our figure does not.
        usable = min(ub_bytes.value, chip.ub_bytes)
        return dataclasses.replace(
            chip,
            name=f"{chip.name} card",
            cores=cores.value,
            cube_cores=cube_cores.value,
            ub_bytes=usable,
            simt_ub_bytes=max(0, chip.simt_ub_bytes - (chip.ub_bytes - usable)),
        )

    def _call(self, function: str, *arguments: object) -> None:
        self._check(_WRAPPED.get(function, function), self._acl[function](*arguments))

    def _check(self, what: str, status: int) -> None:
        if status:
            message = (self._acl.aclGetRecentErrMsg() or b"no message").decode(errors="replace")
            raise BackendError(f"{what} failed with status {status}: {message.strip()}")

    @contextmanager
    def _finally(self, function: str, *arguments: object) -> Iterator[None]:
        """Makes the call on every path. After an earlier failure, its own does not hide that."""
        try:
            yield
        except BaseException:
            with suppress(BackendError):
                self._call(function, *arguments)
            raise
        self._call(function, *arguments)

    def _close(self, close: Callable[[], None]) -> None:
        if os.getpid() == self._process:
            close()


_lock = threading.Lock()
_opened: list[Card] = []


def card() -> Card:
    """ACL starts once in a process, and stops when the process ends."""
    with _lock:
        if not _opened:
            _opened.append(Card())
        return _opened[0]
