"""The fork server: a clean process that imports the libraries once, then forks a child for each run.

It holds only public code. Submissions go straight to the children, through pipes that it passes on.
"""

import json
import os
import socket
import sys
import traceback
from contextlib import closing
from pathlib import Path

import matplotlib

from autograder.grading.sandbox import confine
from autograder.grading.sandbox.kernel import Kernel


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.load(sys.stdin)
    mode = settings["mode"]
    kernel = Kernel(settings["public"])
    with closing(confine.AddressSpace(os.getpid())) as mapped:
        address_space = mapped.size()
    system_calls = None if mode == "none" else confine.system_call_filter()
    if mode == "landlock":
        fonts = [Path(matplotlib.get_cachedir())]
        confine.restrict_files(Path.cwd(), fonts, map(Path, settings["hidden"]))
        confine.drop_capabilities()
    elif mode == "user":
        confine.become_nobody()
    control.sendall(b"%20d" % address_space)

    child = None
    while pipes := socket.recv_fds(control, 1, 2)[1]:
        if child:  # reaped only now, so that its id cannot be reused while the grader may still signal it
            os.waitpid(child, 0)
        if not (child := os.fork()):
            try:
                control.close()
                confine.limit_resources(address_space)
                if system_calls:
                    system_calls.load()
                kernel.serve(*pipes)
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        for pipe in pipes:
            os.close(pipe)
        control.sendall(b"%20d" % child)


if __name__ == "__main__":
    main()
