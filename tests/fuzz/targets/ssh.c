// What comes back from ssh, through to the lab's plan or the reason that there is none. Nothing is connected to.
// Parts: `errors` and ssh's standard error; `output` and what a command printed; or else a whole reply.
#include "runner/lab/link.h"
#include "runner/lab/plan.h"
#include "tests/fuzz/support/shown.h"

#define MARK "warpbook-mark"

static Link remote = {.host = "lab.example", .folder = "/srv/lab"};

static void require_shown(const Error *error, int width) {
    require_cause(error);
    Lines lines = {0};
    lines_addf(&lines, STYLE_PLAIN, width, "%s", error->message);
    require_lines(&lines, width);
}

static void read_errors(const Part *errors, int width) {
    Error error = {""};
    remote.may_prompt = errors->length % 2;
    link_read_ssh_errors(&remote, errors->text, &error);
    require_shown(&error, width);
    if (remote.refused && !remote.may_prompt) REQUIRE_OF(error.message, strstr(error.message, "warpbook lab join"));
}

static void read_reply(const Part *reply, int width) {
    Text output = {0};
    Error error = {""};
    LabPlan plan = {0};
    LinkReply result = link_read_reply(&remote, &(Text){reply->text, reply->length, 0}, &output, &error);
    if (result == REPLY_CUT_SHORT)
        REQUIRE(!output.length);
    else if (result == REPLY_FAILED || !plan_parse(&output, &plan, &error))
        require_shown(&error, width);
    if (result == REPLY_SUCCEEDED) REQUIRE_OF(reply->text, !strcmp(reply->text + reply->length - 3, " 0\n"));
    plan_free(&plan);
    text_free(&output);
}

// Whatever a command prints arrives unchanged, with its status.
static void read_output(const Part *printed) {
    for (int status = 0; status <= 130; status += 130) {
        Text reply = {0}, output = {0};
        text_add(&reply, "Welcome\n" MARK "\n");
        text_add_bytes(&reply, printed->text, printed->length);
        text_addf(&reply, "\n" MARK " %d\n", status);
        LinkReply result = link_read_reply(&remote, &reply, &output, &(Error){0});
        REQUIRE_OF(reply.data, result == (status ? REPLY_FAILED : REPLY_SUCCEEDED));
        REQUIRE_OF(reply.data, output.length == printed->length && !memcmp(output.data, printed->text, output.length));
        text_free(&output);
        text_free(&reply);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int width = screen_choose(size);
    Parts parts = parts_split(data, size);
    VEC_EACH(part, &parts) {
        if (part_is(part, "errors"))
            read_errors(part, width);
        else if (part_is(part, "output"))
            read_output(part);
        else
            read_reply(part, width);
    }
    parts_free(&parts);
    return 0;
}
