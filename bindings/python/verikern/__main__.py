"""`python -m verikern` runs the `verikern` command of this environment."""

from _verikern_launcher import run_command

if __name__ == "__main__":
    run_command()
