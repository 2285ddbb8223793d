// One call of the CUDA runtime API: what happens before and after every entry point, and how one fails.
// An entry point holds the runtime's lock from start to end, and its error becomes the thread's last error.
#pragma once

#include "base/alloc.h"
#include "simulator/machine/card/cuda_error.h"
#include "simulator/program/place.h"

#define EXPORT __attribute__((visibility("default")))

typedef enum {
    CALL_USUAL,       // fails once a kernel has faulted
    CALL_PER_THREAD,  // likewise, and the null stream is the thread's own
    CALL_ANY_TIME,    // works even after a fault
    CALL_READS_ERROR, // likewise, and its result is no error of its own
} CallKind;

// Defines the entry point `name`, whose result is the expression `work`.
#define API_OF_KIND(kind, name, label, parameters, work) \
    EXPORT CudaError name parameters; \
    CudaError name parameters { \
        CudaError refusal = call_begin(label, __builtin_return_address(0), kind); \
        return call_end(refusal ? refusal : (work)); \
    } \
    _Static_assert(1, "takes a semicolon")

#define API(name, parameters, work) API_OF_KIND(CALL_USUAL, name, #name, parameters, work)
#define ANY_TIME_API(name, parameters, work) API_OF_KIND(CALL_ANY_TIME, name, #name, parameters, work)
// These also define the name that `--default-stream per-thread` calls.
#define STREAM_API(name, parameters, work) \
    API(name, parameters, work); \
    API_OF_KIND(CALL_PER_THREAD, name##_ptsz, #name, parameters, work)
#define DEFAULT_STREAM_API(name, parameters, work) \
    API(name, parameters, work); \
    API_OF_KIND(CALL_PER_THREAD, name##_ptds, #name, parameters, work)

// Stores a result through the caller's pointer, and is the call's error.
#define ANSWER(pointer, ...) ((pointer) ? (*(pointer) = (__VA_ARGS__), CUDA_OK) : call_refuse_null())

CudaError call_begin(const char *name, void *return_address, CallKind kind);
CudaError call_end(CudaError error);

// These are about the calling thread's call in progress. The name is NULL when there is none.
const char *call_name(void);
Place call_place(void);
bool call_is_per_thread(void);
// For a call that the learner did not write as such.
void call_describe(const char *name, Place place);

// Reports `api-error`, with the format as the reason and `help` as the next step.
void call_report(CudaError error, const char *help, const char *format, ...) PRINTF_LIKE(3);
// Does that, and is the error.
#define call_refuse(error, ...) (call_report(error, __VA_ARGS__), (error))
CudaError call_refuse_null(void);
CudaError call_refuse_in_host_function(void);
// CUDA_OK for the one device that there is, or for flags that are all among the `known`.
CudaError call_check_device(int device);
CudaError call_check_flags(unsigned flags, unsigned known);

// The calling thread's last error; `clear` resets it. A kernel's fault shows here only once a call has returned it.
CudaError call_last_error(bool clear);
