"""Unix accounts and groups. In a container, an account or a group may have a number and no name."""

import getpass
import os
import stat
import sys
from pathlib import Path

if sys.platform != "win32":
    import grp
    import pwd


def _account(uid: int) -> "pwd.struct_passwd | None":
    try:
        return pwd.getpwuid(uid)
    except KeyError:
        return None


def account_name(uid: int) -> str:
    return account.pw_name if (account := _account(uid)) else f"uid {uid}"


def own_name() -> str:
    """Who is running this process. On a hub, everyone may have the same account."""
    if hub_name := os.environ.get("JUPYTERHUB_USER"):
        return hub_name
    return getpass.getuser() if sys.platform == "win32" else account_name(os.getuid())


def account_uid(name: str) -> int | None:
    try:
        return pwd.getpwnam(name).pw_uid
    except (KeyError, ValueError):
        return None


def group_name(gid: int) -> str:
    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return str(gid)


def is_member(uid: int | None, gid: int) -> bool:
    account = None if uid is None else _account(uid)
    return account is not None and gid in os.getgrouplist(account.pw_name, account.pw_gid)


def chosen_group(folder: Path) -> int | None:
    """The folder's group, if someone chose to share the folder with it.

    A folder has a group in any case, often one that every account is in. Only the setgid bit, or write
    access for a group other than the owner's own, shows a choice.
    """
    own, parent = folder.stat(), folder.parent.stat()
    writable = own.st_mode & stat.S_IWGRP
    if own.st_mode & stat.S_ISGID:
        inherited = parent.st_mode & stat.S_ISGID and parent.st_gid == own.st_gid
        chosen = writable or not inherited or parent.st_mode & stat.S_IWGRP
    else:
        owner = _account(own.st_uid)
        chosen = writable and own.st_gid != (owner.pw_gid if owner else os.getgid())
    return own.st_gid if chosen else None
