#include "runner/cli/command.h"
#include "runner/data/fields.h"
#include "runner/present/lab.h"

static void print_json(const Membership *membership) {
    command_print_json(
        json_pack("{sb so so so so so sb sb so}", "joined", membership_is_active(membership), "address",
                  json_from_string(membership->address), "title", json_from_string(membership->plan.title), "ends",
                  json_time(membership->plan.ends), "closed", json_time(membership->plan.closed), "trouble",
                  json_from_string(membership_trouble(membership)), "unsent", membership->sync.unsent, "help",
                  membership_wants_help(membership), "messages", plan_messages_to_json(&membership->plan)));
}

static ExitStatus status(Workbook *workbook, const Exercise *current, const Arguments *arguments) {
    (void)current;
    const Membership *membership = &workbook->membership;
    Lines lines = {0};
    if (arguments_has(arguments, "json"))
        print_json(membership);
    else if (membership->plan.id && !membership->left)
        present_lab(membership, print_width(), &lines);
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
