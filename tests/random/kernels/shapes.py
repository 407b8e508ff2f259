"""Kernels as people write them. Each gives the same results with OpenMP and without."""

from contextlib import ExitStack

from languages import Fortran

INDICES = "ijk"


def loop_over(w, index):
    """Over some of one dimension, in any direction. It may be empty."""
    last = f"n{INDICES.index(index)} - {w.pick(1, 1, 2)}"
    first, step = w.pick(0, 0, 1), w.pick(1, 1, 1, 2, 3)
    return w.loop(index, first, last, step) if w.chance(0.75) else w.loop(index, last, first, -step)


def remainder(w, value, divisor):
    return f"mod({w.wide(value)}, {w.wide(divisor)})"


def choose_reductions(w, most=3):
    """The clause of each, and how a value is added to it."""

    def into(element):
        return lambda value: w.assign(element(value), f"{element(value)} + {value}")

    choices = [
        ("+: total", into(lambda _: "total")),
        ("+: sum", into(lambda _: "sum")),
        ("max: most", lambda value: w.assign("most", f"max(most, {value})")),
        ("+: z", w.add_own),
        ("+: few", into(lambda value: w.element("few", remainder(w, value, 3)))),
        (f"+: {w.bins}", into(lambda value: w.element("bins", remainder(w, value, "n1")))),
    ]
    return w.random.sample(choices, min(most, w.pick(0, 0, 1, 1, 2, 3)))


def clauses_of(reductions):
    return [f"reduction({clause})" for clause, _ in reductions]


def schedule(w):
    return w.maybe(f"schedule({w.pick('static', 'dynamic', 'guided')}{w.maybe(', 3', 0.6)})", 0.25)


def team_clauses(w):
    limits = [
        w.maybe(f"num_teams({w.pick(1, 3, 'n1')})"),
        w.maybe(f"thread_limit({w.pick(7, 70)})"),
    ]
    return [*limits, w.maybe(f"dist_schedule(static{w.maybe(', 5', 0.7)})", 0.15)]


def update_cell(w, temporary, reductions, seed="s"):
    w.assign(temporary, f"mix({w.cell('a', 'i', 'j', 'k')}, {seed})")
    if w.chance(0.4):
        w.call("bump", temporary, w.cell("a", "n0 - 1 - i", "j", "n2 - 1 - k"))
    with ExitStack() as nest:
        if w.chance(0.3):
            nest.enter_context(w.condition(f"{remainder(w, temporary, 3)} > 0"))
        cell = w.cell("b", "i", "j", "k")
        w.assign(cell, f"mix({cell}, {temporary})")
        for _, add in reductions:
            add(temporary)


def nest_of_cells(w, indices, temporary, reductions, seed="s"):
    with ExitStack() as nest:
        for index in indices:
            nest.enter_context(loop_over(w, index))
        update_cell(w, temporary, reductions, seed)


def combined(w):
    forms = 4 * ["target teams distribute parallel for"] + [
        "target teams distribute parallel for simd"
    ]
    form = w.pick(*forms, "target teams loop", "target parallel for", "target teams distribute")
    reductions = choose_reductions(w, 3)
    if isinstance(w, Fortran) and form.endswith("loop"):  # Flang does not compile the others.
        reductions = [one for one in reductions if one[0].split()[1] not in ("few", "bins")]
    clauses = [f"collapse({w.pick(1, 2, 3, 3)})", "private(t)", *clauses_of(reductions)]
    clauses += team_clauses(w) if "distribute" in form else []
    clauses += [schedule(w)] if "for" in form else []
    w.directive(form, w.arrays, *clauses)
    nest_of_cells(w, w.random.sample(INDICES, 3), "t", reductions)


def concurrent(w):
    """gfortran 12 has no locality specifiers, so the serial program goes without."""
    head = "do concurrent (i = 0:n0 - 1, j = n1 - 1:0:-1, k = 0:n2 - 1:2)"
    reduces = w.chance(0.5)
    w.line("#ifdef _OPENMP")
    w.line(head + w.maybe(" local(t)", 0.5) + (" reduce(+: total)" if reduces else ""))
    w.line(f"#else\n{head}\n#endif")
    w.assign("t", f"mod({w.cell('a', 'i', 'j', 'k')} * s, 1009_8)")
    w.assign(w.cell("b", "i", "j", "k"), "t + 1")
    if reduces:
        w.assign("total", "total + t")
    w.line("end do")


def serial_step(w, row):
    w.assign("u", f"mix(u, {w.element('rows', row)})")
    with ExitStack() as nest:
        if w.chance(0.4):
            nest.enter_context(w.condition(f"{remainder(w, 'u', 2)} > 0"))
        w.assign(w.element("rows", row), f"mix({w.element('rows', row)}, u)")


def inner_loop(w, _):
    clauses = [w.maybe("collapse(2)", 0.5), schedule(w), w.maybe("num_threads(5)", 0.15)]
    w.directive("parallel for", "private(t)", *clauses)
    nest_of_cells(w, "jk", "t", [], seed="u")


def inner_reduction(w, _):
    w.directive("parallel for", "reduction(+: u)", schedule(w))
    with loop_over(w, "j"):
        w.assign("u", f"u + {w.cell('b', 'i', 'j', 0)}")


def inner_call(w, _):
    w.call("fill", "part", "16", "u")
    w.assign("u", w.element("part", remainder(w, "u", 16)))


def inner_region(w, row):
    with w.construct("parallel", "private(t)"):
        w.directive("for", schedule(w))
        with w.loop("r", 0, 15, 1):
            w.assign(w.element("part", "r"), f"mix(u, {w.wide('r')})")
        with w.construct("single"):
            w.assign(w.element("rows", row), w.element("part", remainder(w, "u", 16)))
        w.directive("for", "collapse(2)")
        nest_of_cells(w, "jk", "t", [], seed=w.element("rows", row))


def steps_for_row(w):
    w.assign("u", f"mix(s, {w.wide('i')})")
    for _ in range(w.pick(1, 2, 3, 5)):
        w.pick(
            serial_step,
            serial_step,
            inner_loop,
            inner_loop,
            inner_reduction,
            inner_call,
            inner_region,
        )(w, "i")


def rows_by_team(w):
    reductions = choose_reductions(w)
    w.directive(
        "target teams distribute",
        w.arrays,
        "private(u, part)",
        *team_clauses(w),
        *clauses_of(reductions),
    )
    with loop_over(w, "i"):
        steps_for_row(w)
        for _, add in reductions:
            add("u")


def one_team(w):
    with w.construct("target", w.arrays), loop_over(w, "i"):
        steps_for_row(w)
    w.assign("u", "2")


def nested_types(w):
    first = w.pick(0, 1)
    w.directive(
        "target teams distribute parallel for",
        f"map(tofrom: {w.nested})",
        f"map(to: {w.section('rows', first, f'n0 - {first}')})",
    )
    with w.loop("i", first, "n0 - 1", 1):
        w.assign(w.element(w.cells, "i"), f"mix({w.scale}, {w.element('rows', 'i')})")


def strided_update(w):
    """With OpenMP, the elements that must stay where they are get spoiled on the host."""
    step = w.pick(2, 3)
    with w.construct("target data", f"map(tofrom: {w.section('rows', 0, 'n0')})"):
        with w.only_with_openmp(), w.loop("i", 0, "n0 - 1", 1):
            w.assign(w.element("rows", "i"), "-1")
        with w.loop("i", 0, "n0 - 1", step):
            w.assign(w.element("rows", "i"), f"mix(s, {w.wide('i')})")
        w.directive(
            f"target update to({w.strided('rows', 0, f'((n0 + {step - 1}) / {step})', step)})"
        )


def generate(w, count):
    """A program with so many kernels, each of which runs at two sizes."""
    shapes = [
        combined,
        combined,
        combined,
        rows_by_team,
        rows_by_team,
        one_team,
        nested_types,
        strided_update,
    ]
    if isinstance(w, Fortran) and w.chance(0.15):
        shapes = [concurrent]  # Flang gives the clauses of these and of directives the same names.
    calls = []
    for number in range(count):
        with w.kernel(f"kernel{number}"):
            for _ in range(2):
                w.pick(*shapes)(w)
        for _ in range(2):
            calls.append(
                (f"kernel{number}", ", ".join(str(w.pick(1, 2, 3, 7, 18, 33)) for _ in INDICES))
            )
    return w.program(calls)
