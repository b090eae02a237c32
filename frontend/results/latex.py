"""A report's tables for LaTeX, with booktabs."""

from collections.abc import Iterable

from frontend.results.blocks import Table

ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        # After a line break or a rule, LaTeX would read these as that command's arguments.
        "[": "{[}",
        "*": "{*}",
        "<": "$<$",
        ">": "$>$",
        "−": "$-$",
        "–": "--",
        "×": r"$\times$",
        "·": r"$\cdot$",
        "…": r"\ldots{}",
        "α": r"$\alpha$",
        "η": r"$\eta$",
        "²": "$^2$",
        "′": "$'$",
    }
)


def escape(text: str) -> str:
    return " ".join(text.split()).translate(ESCAPES)


def latex_tables(tables: Iterable[Table]) -> str:
    return "\n\n".join([r"% Needs \usepackage{booktabs}.", *map(_table, tables)]) + "\n"


def _table(table: Table) -> str:
    rows = [
        rf"{escape(name)} & \multicolumn{{{span}}}{{p{{0.5\linewidth}}}}{{{escape(cells[0])}}} \\"
        if span
        else _line([name, *cells])
        for name, cells, span in table.spanned
    ]
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escape(f'{table.title}. {table.remark}')}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            r"\toprule",
            _line(table.header),
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _line(cells: Iterable[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
