"""A machine shared by several Unix accounts, which exist only in a private mount namespace.

One server there imports nbgrader, then forks a child for each command, which saves seconds every time.
"""

import atexit
import importlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import traceback

STAFF, CLASS = 61000, 61001
# Each account's number and groups, its primary group first. Those in NAMELESS are not in /etc/passwd.
ACCOUNTS = {
    "prof": (61010, [CLASS, STAFF]),
    "ta": (61011, [CLASS, STAFF]),
    "ann": (61020, [CLASS]),
    "bob": (61021, [CLASS]),
    "cy": (61022, [61022]),
    "jovyan": (61030, [CLASS]),
}
NAMELESS = {"dee": (61040, [61040]), "eve": (61041, [61041])}
PROGRAMS = {"uat": "autograder.cli", "nbgrader": "nbgrader.apps.nbgraderapp"}


class Machine:
    def __init__(self, folder):
        from namespaces import way_through

        self.folder = folder
        folder.chmod(0o755)
        users = [f"{name}:x:{uid}:{groups[0]}::/:/bin/sh\n" for name, (uid, groups) in ACCOUNTS.items()]
        (folder / "passwd").write_text("root:x:0:0::/root:/bin/sh\n" + "".join(users))
        (folder / "group").write_text(f"root:x:0:\ntas:x:{STAFF}:prof,ta\nclass:x:{CLASS}:\n")
        lines = [*way_through(folder), "mount --bind passwd /etc/passwd", "mount --bind group /etc/group"]
        lines += [f"exec {shlex.join([sys.executable, __file__])}"]
        self.server = subprocess.Popen(
            ["unshare", "--mount", "sh", "-ec", "\n".join(lines)],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, account, cwd, *words, umask=0o022, ok=True):
        """Run a command as an account. Returns its output."""
        uid, groups = (ACCOUNTS | NAMELESS)[account]
        home = self.folder / "homes" / account
        home.mkdir(parents=True, exist_ok=True)
        os.chown(home, uid, groups[0])
        request = [uid, groups, umask, str(home), str(cwd), list(map(str, words))]
        print(json.dumps(request), file=self.server.stdin, flush=True)
        status, output = json.loads(self.server.stdout.readline())
        assert ok is None or (status == 0) == ok, output
        return output

    def close(self):
        self.server.communicate()


def serve():
    for module in (
        *PROGRAMS.values(),
        "autograder.integrations.nbgrader.collecting",
        "autograder.integrations.nbgrader.app",
    ):
        importlib.import_module(module)
    for line in sys.stdin:
        with tempfile.TemporaryFile() as output:
            if not (child := os.fork()):
                os.dup2(output.fileno(), 1)
                os.dup2(output.fileno(), 2)
                os._exit(run_as(*json.loads(line)))
            status = os.waitpid(child, 0)[1]
            output.seek(0)
            print(json.dumps([status, output.read().decode()]), flush=True)


def run_as(uid, groups, umask, home, cwd, words):
    status = 0
    try:
        os.setgroups(groups)
        os.setgid(groups[0])
        os.setuid(uid)
        os.umask(umask)
        os.chdir(cwd)
        os.environ["HOME"], sys.argv = home, words
        if words[0] not in PROGRAMS:
            os.execvp(words[0], words)
        sys.modules[PROGRAMS[words[0]]].main()
    except SystemExit as stop:
        status = 1 if stop.code else 0
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    return status


if __name__ == "__main__":
    serve()
