#include "simulator/machine/card/cuda_error.h"

static const char unrecognized[] = "unrecognized error code";

const char *cuda_error_name(CudaError error) {
    switch (error) {
#define X(constant, number, name, description) \
    case constant: return name;
        CUDA_ERRORS(X)
#undef X
    }
    return unrecognized;
}

const char *cuda_error_description(CudaError error) {
    switch (error) {
#define X(constant, number, name, description) \
    case constant: return description;
        CUDA_ERRORS(X)
#undef X
    }
    return unrecognized;
}
