"""The `verikern` console script: runs the package's executable, or the checker's.

It is outside the package because importing that imports NumPy, which takes longer than most
commands do. For the same reason it avoids pathlib and typing.
"""

import os
import signal
import sys
from importlib.machinery import PathFinder

CHECKER_COMMANDS = ("certify", "replay")
EXIT_INVALID_USAGE = 2


def get_package_directories(package: str) -> list[str]:
    spec = PathFinder.find_spec(package)
    return list(spec.submodule_search_locations or []) if spec else []


def find_executable(package: str) -> str | None:
    name = "verikern.exe" if sys.platform == "win32" else "verikern"
    paths = (os.path.join(directory, "bin", name) for directory in get_package_directories(package))
    return next(filter(os.path.isfile, paths), None)


def add_library_option(arguments: list[str]) -> list[str]:
    """Direct a checker command at the file that `import verikern` loads, unless it names another.

    --merge runs no case, and rejects --library.
    """
    if any(argument.partition("=")[0] in ("--library", "--merge") for argument in arguments):
        return arguments
    extension = PathFinder.find_spec("_native", get_package_directories("verikern"))
    if extension is None or extension.origin is None:
        raise FileNotFoundError("the package verikern has no extension for this Python")
    return [arguments[0], "--library", extension.origin, *arguments[1:]]


def build_command_line(arguments: list[str]) -> list[str]:
    command, checker = find_executable("verikern"), find_executable("verikern_certify")
    if arguments and arguments[0] in CHECKER_COMMANDS:
        if checker is None:
            raise FileNotFoundError(
                f"'{arguments[0]}' needs the checker, which runs on Linux: "
                'pip install "verikern[certify]"'
            )
        return [checker, *add_library_option(arguments)]
    # The checker has every command, so its help is the complete one.
    is_help = arguments in ([], ["-h"], ["--help"])
    executable = (checker or command) if is_help else (command or checker)
    if executable is None:
        raise FileNotFoundError("this package was built without the command (VERIKERN_CLI=OFF)")
    return [executable, *arguments]


def replace_process(command_line: list[str]) -> None:
    if sys.platform == "win32":
        import subprocess

        # Windows has no exec. The child receives Ctrl-C too, and chooses the exit status.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command_line))
    else:
        # Python ignores these signals, and exec would pass that on.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execv(command_line[0], command_line)


def run_command() -> None:
    try:
        replace_process(build_command_line(sys.argv[1:]))
    except OSError as error:
        print(f"verikern: {error}", file=sys.stderr)
        sys.exit(EXIT_INVALID_USAGE)
