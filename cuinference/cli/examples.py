from typing import Annotated

from typer import Argument

from cuinference.cli.options import AsJson
from cuinference.cli.output import write_data, write_summaries


def examples(
    name: Annotated[
        str | None, Argument(metavar="NAME", help="Print this one as an instance file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the built-in bandit problems, or print one to start your own from."""
    from cuinference.arguments import choose
    from cuinference.coupled.examples import EXAMPLES as COUPLED
    from cuinference.display import Brief, Code, Summary
    from cuinference.instances.loading import EXAMPLES, instance_to_toml
    from cuinference.storage import to_json

    if name is not None:
        text = instance_to_toml(choose("example", name, EXAMPLES)[1]())
        write_data(to_json("example", {"name": name, "toml": text}) if as_json else text)
        return
    columns = ("name", "model", "description")
    rows = [
        (key, "coupled" if key in COUPLED else "multi-fidelity", description)
        for key, (description, _) in EXAMPLES.items()
    ]
    if as_json:
        entries = [dict(zip(columns, row, strict=True)) for row in rows]
        write_data(to_json("examples", {"examples": entries}))
    else:
        brief = Brief(
            [f"There are {len(rows)} built-in instances. `report`, `bounds` and `run` take each."],
            [
                "Report on one:",
                Code("cuinference report xstest"),
                "Or start your own from its file, which also credits its data:",
                Code("cuinference examples xstest > mine.toml"),
            ],
            {
                "instance": "a bandit problem: the arms to choose from, and their true scores.",
                "coupled": "each try of an arm gives a cheap score, and some a trusted one too.",
                "multi-fidelity": "each try has a price, and the cheaper ones are more biased.",
            },
        )
        write_summaries(brief, [Summary("Built-in instances", columns, rows)])
