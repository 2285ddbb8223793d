// The runtime API's device management, error handling and versions.
#include <stdio.h>

#include "simulator/checks/host.h"
#include "simulator/machine/machine.h"
#include "simulator/runtime/allocation.h"
#include "simulator/runtime/api/events.h"
#include "simulator/runtime/call.h"
#include "simulator/runtime/device_limits.h"
#include "simulator/runtime/progress.h"
#include "simulator/runtime/threads.h"
#include "simulator/runtime/toolkit.h"

enum { DEVICE_FLAGS = 0xff, MAP_HOST = 8, CACHE_CONFIGS = 4, BANKS_OF_FOUR_BYTES = 1 };

static unsigned device_flags;
static int cache_config;

static CudaError reset_device(void) {
    if (this_thread.in_host_function) return call_refuse_in_host_function();
    progress_wait_stream(NULL);
    machine_reset();
    allocations_reset(call_place());
    streams_reset();
    events_reset();
    machine_reset_variables();
    limits_reset();
    device_flags = 0;
    cache_config = 0;
    return CUDA_OK;
}

ANY_TIME_API(cudaDeviceReset, (void), reset_device());
ANY_TIME_API(cudaThreadExit, (void), reset_device());
API(cudaDeviceSynchronize, (void), progress_wait_stream(NULL));
API(cudaThreadSynchronize, (void), progress_wait_stream(NULL));
API(cudaDeviceSetLimit, (int limit, size_t value), limits_set(limit, value));
API(cudaDeviceGetLimit, (size_t * value, int limit), limits_get(limit, value));

static CudaError read_last_error(bool clear) {
    CudaError error = call_last_error(clear);
    if (error) refusals_read_on_host(error);
    return error;
}

API_OF_KIND(CALL_READS_ERROR, cudaGetLastError, "cudaGetLastError", (void), read_last_error(true));
API_OF_KIND(CALL_READS_ERROR, cudaPeekAtLastError, "cudaPeekAtLastError", (void), read_last_error(false));

EXPORT const char *cudaGetErrorName(CudaError error);
EXPORT const char *cudaGetErrorString(CudaError error);

const char *cudaGetErrorName(CudaError error) {
    return cuda_error_name(error);
}

const char *cudaGetErrorString(CudaError error) {
    return cuda_error_description(error);
}

static int attribute_or_zero(int attribute) {
    int value = 0;
    gpu_attribute(attribute, &value);
    return value;
}

static CudaError get_properties(void *properties, int device) {
    if (!properties) return call_refuse_null();
    CudaError error = call_check_device(device);
    if (error) return error;
    toolkit_require();
    warpbook_sim_toolkit_properties(properties, gpu.name, buffer_capacity(), attribute_or_zero);
    return CUDA_OK;
}

static CudaError get_attribute(int *value, int attribute, int device) {
    CudaError error = call_check_device(device);
    if (error) return error;
    int found;
    if (gpu_attribute(attribute, &found)) return ANSWER(value, found);
    return call_refuse(CUDA_INVALID_VALUE, "Pass a cudaDevAttr constant, and then the device.",
                       "%d is not an attribute", attribute);
}

static CudaError get_bus_id(char *text, int length, int device) {
    if (!text || length <= 0) return call_refuse_null();
    snprintf(text, (size_t)length, "0000:01:00.0");
    return call_check_device(device);
}

ANY_TIME_API(cudaGetDeviceCount, (int *count), ANSWER(count, 1));
ANY_TIME_API(cudaGetDevice, (int *device), ANSWER(device, 0));
ANY_TIME_API(cudaSetDevice, (int device), call_check_device(device));
ANY_TIME_API(cudaInitDevice, (int device), call_check_device(device));
ANY_TIME_API(cudaChooseDevice, (int *device), ANSWER(device, 0));
ANY_TIME_API(cudaSetValidDevices, (const int *devices, int count), count > 0 ? call_check_device(*devices) : CUDA_OK);
ANY_TIME_API(cudaGetDeviceProperties, (void *properties, int device), get_properties(properties, device));
API_OF_KIND(CALL_ANY_TIME, cudaGetDeviceProperties_v2, "cudaGetDeviceProperties", (void *properties, int device),
            get_properties(properties, device));
ANY_TIME_API(cudaDeviceGetAttribute, (int *value, int attribute, int device), get_attribute(value, attribute, device));
ANY_TIME_API(cudaDeviceGetPCIBusId, (char *text, int length, int device), get_bus_id(text, length, device));
ANY_TIME_API(cudaRuntimeGetVersion, (int *version), ANSWER(version, toolkit_version()));
ANY_TIME_API(cudaDriverGetVersion, (int *version), ANSWER(version, toolkit_version()));

static CudaError set_flags(unsigned flags) {
    CudaError error = call_check_flags(flags, DEVICE_FLAGS);
    if (!error) device_flags = flags;
    return error;
}

static CudaError set_cache_config(int config) {
    if (config < 0 || config >= CACHE_CONFIGS)
        return call_refuse(CUDA_INVALID_VALUE, "Pass a cudaFuncCache constant.", "%d is not a preference", config);
    cache_config = config;
    return CUDA_OK;
}

ANY_TIME_API(cudaSetDeviceFlags, (unsigned flags), set_flags(flags));
ANY_TIME_API(cudaGetDeviceFlags, (unsigned *flags), ANSWER(flags, device_flags | MAP_HOST));
API(cudaDeviceSetCacheConfig, (int config), set_cache_config(config));
API(cudaDeviceGetCacheConfig, (int *config), ANSWER(config, cache_config));
API(cudaDeviceGetSharedMemConfig, (int *config), ANSWER(config, BANKS_OF_FOUR_BYTES));

// These tune or watch the hardware, and change no result.
API(cudaDeviceSetSharedMemConfig, (void), CUDA_OK);
API(cudaCtxResetPersistingL2Cache, (void), CUDA_OK);
API(cudaProfilerStart, (void), CUDA_OK);
API(cudaProfilerStop, (void), CUDA_OK);

static CudaError can_access_peer(int *can, int device, int peer) {
    CudaError error = call_check_device(device ? device : peer);
    return error ? error : ANSWER(can, 0);
}

static CudaError refuse_peer(void) {
    return call_refuse(CUDA_PEER_ACCESS_UNSUPPORTED, "Ask cudaDeviceCanAccessPeer first.", "there is only one device");
}

ANY_TIME_API(cudaDeviceCanAccessPeer, (int *can, int device, int peer), can_access_peer(can, device, peer));
API(cudaDeviceEnablePeerAccess, (void), refuse_peer());
API(cudaDeviceDisablePeerAccess, (void), refuse_peer());
