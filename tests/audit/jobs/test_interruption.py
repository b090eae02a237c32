import signal
import time

import pytest
from llvmlite import binding as llvm

from audit.jobs.interruption import Interrupted, call_watched


def test_a_stop_that_comes_in_a_compilers_callback_is_not_lost():
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine, compiled = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine), []

    def stop(module, code):
        compiled.append(module)
        signal.raise_signal(signal.SIGURG)

    def work():
        engine.set_object_cache(stop)
        engine.finalize_object()
        time.sleep(10)

    with pytest.raises(Interrupted):
        call_watched(work, lambda: bool(compiled))
