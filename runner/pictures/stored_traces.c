#include "runner/pictures/stored_traces.h"

#include "protocol/records.h"
#include "runner/data/fields.h"

Traces stored_traces_read(const json_t *records) {
    Traces traces = {0};
    RunRecord record;
    JSON_EACH(json, records) {
        if (!field_is(json, "record", "trace") || !run_record_from_json(json, &record)) continue;
        Trace *trace = xmalloc(sizeof *trace);
        *trace = record.trace;
        VEC_PUSH(&traces, trace);
    }
    return traces;
}

void stored_traces_free(Traces *traces) {
    VEC_EACH(trace, traces) {
        run_record_free(&(RunRecord){RECORD_TRACE, .trace = **trace});
        free((Trace *)*trace);
    }
    VEC_FREE(traces);
}
