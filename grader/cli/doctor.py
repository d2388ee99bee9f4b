import click

from grader.sandbox.control.launcher import is_confined
from grader.selfcheck.doctor import try_guards


@click.command()
def doctor() -> int:
    """Try each guard of the sandbox on this machine. Exits 1 if one does not hold."""
    findings = try_guards()
    click.echo(f"Confinement: {', '.join(findings.confinement) or 'none'}\n")
    for claim, holds in findings.holds.items():
        mark = click.style("holds", fg="green") if holds else click.style("FAILS", fg="red")
        click.echo(f"  {mark}  {claim}")
    if all(findings.holds.values()) and is_confined(findings.confinement):
        click.echo("\nEvery guard holds. This machine can grade other people's code.")
        return 0
    click.echo(
        "\nChecking your own work is fine here. Grade other people's code on Linux 5.13 or newer, "
        "or as root in a container: WSL 2 and CI runners will do."
    )
    return 1
