"""How C++ and Fortran spell what the kernels are made of. Arrays count from zero in both."""

import random
import re
from contextlib import contextmanager


class Language:
    """A program that is being written."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def maybe(self, text, share=0.3):
        return text if self.chance(share) else ""

    def line(self, text):
        self.lines.append(text)

    @contextmanager
    def between(self, first, last):
        self.line(first)
        yield
        self.line(last)

    def only_with_openmp(self):
        return self.between("#ifdef _OPENMP", "#endif")


class Cxx(Language):
    suffix = "cpp"
    serial_compiler = "g++"
    driver = "gantry-c++"
    index_types = ("int", "long", "short")
    arrays = "map(to: a[0:n0*n1*n2]) map(tofrom: b[0:n0*n1*n2], rows[0:n0])"
    bins = "bins[0:n1]"
    nested = "whole"
    cells = "whole.inner.cells"
    scale = "whole.inner.scale"

    HEAD = """#include <algorithm>
#include <cstdio>
#include <vector>
using std::max;
using std::min;
struct Pair {
  double x = 0, y = 0;
  void operator+=(const Pair& other) { x += other.x, y += other.y; }
};
#pragma omp declare reduction(+ : Pair : omp_out += omp_in)
struct Inner { long scale; long count; long* cells; };
struct Whole { char tag; Inner inner; };
#pragma omp declare mapper(Whole w) map(w, w.inner.cells[0:w.inner.count])
#pragma omp declare target
static long mod(long x, long p) { return x % p; }
static long mix(long x, long y) { return (31 * x + y + 7) % 1009; }
static void bump(long& x, long y) { x = mix(x, y); }
static void fill(long* part, int count, long value) {
#pragma omp parallel for
  for (int i = 0; i < count; i++) part[i] = mix(value, i);
}
#pragma omp end declare target"""

    def directive(self, *words):
        self.line("#pragma omp " + " ".join(filter(None, words)))

    @contextmanager
    def construct(self, name, *clauses):
        self.directive(name, *clauses)
        with self.between("{", "}"):
            yield

    def assign(self, variable, value):
        self.line(f"{variable} = {value};")

    def call(self, name, *arguments):
        self.line(f"{name}({', '.join(arguments)});")

    def condition(self, test):
        return self.between(f"if ({test}) {{", "}")

    def loop(self, index, first, last, step):
        test = "<=" if step > 0 else ">="
        head = (
            f"for ({self.index_type} {index} = {first}; {index} {test} {last}; {index} += {step})"
        )
        return self.between(head + " {", "}")

    def cell(self, array, i, j, k):
        return f"{array}[(({i}) * n1 + {j}) * n2 + {k}]"

    def element(self, array, index):
        return f"{array}[{index}]"

    def wide(self, value):
        return f"long({value})"

    def add_own(self, value):
        self.line(f"z += Pair{{double({value}), 1}};")

    def strided(self, array, first, count, step):
        return f"{array}[{first}:{count}:{step}]"

    def section(self, array, first, count):
        return f"{array}[{first}:{count}]"

    @contextmanager
    def kernel(self, name):
        self.index_type = self.pick(*self.index_types)
        self.line(f"""static void {name}(int n0, int n1, int n2) {{
std::vector<long> va(n0 * n1 * n2), vb(va), vrows(n0), vbins(n1), vcells(n0);
long *a = va.data(), *b = vb.data(), *rows = vrows.data(), *bins = vbins.data();
long few[3] = {{}}, part[16], t = 1, u = 2, s = 3, total = 5, most = 0, digest = 0;
double sum = 0.5;
Pair z;
Whole whole{{'w', {{3, n0, vcells.data()}}}};
for (int i = 0; i < n0 * n1 * n2; i++) a[i] = mix(i, n1);""")
        yield
        self.line(f"""for (const auto& array : {{vb, vrows, vbins, vcells}})
  for (long x : array) digest = (digest * 131 + x) % 1000003;
printf("{name} %ld %ld %ld %ld %ld %ld\\n", digest, total, most, long(2 * sum), long(z.x + 3 * z.y),
       few[0] + 3 * few[1] + 5 * few[2]);
}}""")

    def program(self, calls):
        calls = [f"{name}({sizes});" for name, sizes in calls]
        return "\n".join([self.HEAD, *self.lines, "int main() {", *calls, "}", ""])


class Fortran(Language):
    suffix = "F90"
    serial_compiler = "gfortran"
    driver = "gantry-fc"
    index_types = ("4", "8")
    arrays = ""
    bins = "bins"
    nested = "whole, whole%inner%cells"
    cells = "whole%inner%cells"
    scale = "whole%inner%scale"

    HEAD = """module kernels
implicit none
type inner_t
  integer(8) :: scale
  integer(8), allocatable :: cells(:)
end type
type whole_t
  character :: tag
  type(inner_t) :: inner
end type
contains
pure integer(8) function mix(x, y)
  !$omp declare target
  integer(8), intent(in) :: x, y
  mix = mod(31 * x + y + 7, 1009_8)
end function
pure subroutine bump(x, y)
  !$omp declare target
  integer(8), intent(inout) :: x
  integer(8), intent(in) :: y
  x = mix(x, y)
end subroutine
subroutine fill(part, count, value)
  !$omp declare target
  integer :: count, i
  integer(8) :: part(0:count - 1), value
  !$omp parallel do
  do i = 0, count - 1
    part(i) = mix(value, int(i, 8))
  end do
end subroutine"""

    def directive(self, *words):
        self.line("!$omp " + re.sub(r"\bfor\b", "do", " ".join(filter(None, words))))

    @contextmanager
    def construct(self, name, *clauses):
        self.directive(name, *clauses)
        yield
        self.directive("end", name)

    def assign(self, variable, value):
        self.line(f"{variable} = {value}")

    def call(self, name, *arguments):
        self.line(f"call {name}({', '.join(arguments)})")

    def condition(self, test):
        return self.between(f"if ({test}) then", "end if")

    def loop(self, index, first, last, step):
        return self.between(f"do {index} = {first}, {last}, {step}", "end do")

    def cell(self, array, i, j, k):
        return f"{array}({k}, {j}, {i})"

    def element(self, array, index):
        return f"{array}({index})"

    def wide(self, value):
        return f"int({value}, 8)"

    def add_own(self, value):
        self.line(f"z = z + cmplx({value}, 1, 8)")

    def strided(self, array, first, count, step):
        return f"{array}({first}:{first} + ({count} - 1) * {step}:{step})"

    def section(self, array, first, count):
        return f"{array}({first}:{first} + {count} - 1)"

    @contextmanager
    def kernel(self, name):
        shape = "(0:n2 - 1, 0:n1 - 1, 0:n0 - 1)"
        kind = self.pick("", "allocatable", "pointer")
        arrays = f"integer(8) :: a{shape}, b{shape}"
        if kind:
            arrays = f"integer(8), {kind} :: a(:, :, :), b(:, :, :)\nallocate(a{shape}, b{shape})"
        self.line(f"""subroutine {name}(n0, n1, n2)
integer :: n0, n1, n2
integer({self.pick(*self.index_types)}) :: i, j, k, r
integer(8) :: rows(0:n0 - 1), bins(0:n1 - 1), few(0:2), part(0:15), t, u, s, total, most, digest
integer(8), allocatable :: results(:)
real(8) :: sum
complex(8) :: z
type(whole_t) :: whole
{arrays}
t = 1; u = 2; s = 3; total = 5; most = 0; digest = 0
sum = 0.5; z = 0; b = 0; rows = 0; bins = 0; few = 0
allocate(whole%inner%cells(0:n0 - 1))
whole%inner%cells = 0; whole%inner%scale = 3
a = reshape([(mix(int(i, 8), int(n1, 8)), i = 0, n0 * n1 * n2 - 1)], [n2, n1, n0])""")
        yield
        self.line(f"""results = [pack(b, .true.), rows, bins, whole%inner%cells]
do i = 1, size(results)
  digest = mod(digest * 131 + results(i), 1000003_8)
end do
print '(a, 6(1x, i0))', '{name}', digest, total, most, int(2 * sum, 8), int(z%re + 3 * z%im, 8), &
  few(0) + 3 * few(1) + 5 * few(2)
end subroutine""")

    def program(self, calls):
        calls = [f"call {name}({sizes})" for name, sizes in calls]
        return "\n".join([self.HEAD, *self.lines, "end module", "use kernels", *calls, "end", ""])
