#define WARPBOOK_CHECKER 1
#include "checker.h"

namespace checker {

const int ROWS = 10;

const Cases cases = {
    Case("the rows arrive").part("rows").fresh(),
    Case("with no argument", 7).part("rows").fresh(),
    Case("the rows are inside the table").part("order").weight(2).fresh(),
};

int number() {
    return size() ? size() : Random("number").between(100000, 999999);
}

#ifdef WARPBOOK_DRIVER

void drive() {
    if (size()) return call_main({});
    call_main({text("%d", number()).chars});
}

#else

void judge() {
    expect_lines(
        "row ", ROWS, [](int i) { return text("row %d: %d", i + 1, (i + 1) * number()); }, Order::Any,
        "where is the kernel when `main` returns?");
    expect_uses(&Launch::printfs, ROWS, "calls to printf", "the rows must come from the kernel");
    if (!in_part("order")) return;

    Lines lines = printed();
    Text heading = text("table of %d", number());
    bool opened = false, closed = false;
    for (int i = 0; i < lines.count; i++) {
        opened |= strcmp(lines[i], heading.chars) == 0;
        closed |= strcmp(lines[i], "end of table") == 0;
        if (strncmp(lines[i], "row ", 4) != 0) continue;
        expect(opened, text("\"%s\" did not come after \"%s\"", lines[i], heading.chars));
        expect(!closed, text("\"%s\" came after \"end of table\"", lines[i]),
               "a kernel's lines appear at the point where the host waits for it");
    }
    expect(closed, "\"end of table\" never arrived");
}

#endif

} // namespace checker
