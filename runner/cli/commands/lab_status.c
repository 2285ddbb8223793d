#include "runner/cli/command.h"
#include "runner/data/fields.h"
#include "runner/present/lab.h"

static void print_json(const Seat *seat) {
    command_print_json(json_pack("{sb so so so so so sb sb so}", "joined", seat_is_taken(seat), "address",
                                 json_from_string(seat->address), "title", json_from_string(seat->plan.title), "ends",
                                 json_time(seat->plan.ends), "closed", json_time(seat->plan.closed), "trouble",
                                 json_from_string(seat_trouble(seat)), "unsent", seat->delivery.unsent, "help",
                                 seat_wants_help(seat), "messages", plan_messages_to_json(&seat->plan)));
}

static ExitStatus status(Workbook *workbook, const Exercise *current, const Arguments *arguments) {
    (void)current;
    const Seat *seat = &workbook->seat;
    Lines lines = {0};
    if (arguments_has(arguments, "json"))
        print_json(seat);
    else if (seat->plan.id && !seat->left)
        present_lab(seat, print_width(), &lines);
    else
        command_print("You are not in a lab.");
    lines_print(&lines);
    return EXIT_PASSED;
}

const Command lab_status_command = {
    .name = "lab status",
    .summary = "show your lab, its messages, and whether it is in reach",
    .options = (const Option[]){OPTION_JSON, {0}},
    .run_in_workspace = status,
};
