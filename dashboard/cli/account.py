"""Make an account on a shared server, or set its password. `administrator` can publish runs."""

import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass

from dashboard.cli.serve import add_workspace
from engine.messages import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The password is asked for, or read from standard input."
    parser.add_argument("name", metavar="NAME")
    add_workspace(parser)


def run(arguments: Namespace) -> None:
    from dashboard.cli.output import tell
    from dashboard.serving.accounts import Accounts, account_name
    from dashboard.store.workspace import Workspace

    name = account_name(arguments.name)
    if not sys.stdin.isatty():
        password = sys.stdin.readline().rstrip("\r\n")
    elif (password := getpass(f"A password for {name}: ")) != getpass("Once more: "):
        raise InputError("The two passwords differ, so nothing was changed.")
    with Workspace(arguments.workspace) as workspace:
        Accounts(workspace.root).set_password(name, password)
    tell(f"Set the password of {name}, and ended any earlier sessions.")
