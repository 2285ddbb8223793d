// The few CUDA calls that the judge's host code makes, on host memory, so that fuzzing it needs no toolkit.
#pragma once

#include <stdlib.h>
#include <string.h>

#define __host__
#define __device__

enum cudaError_t : int {
    cudaSuccess = 0,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorLaunchOutOfResources = 701,
    cudaErrorAssert = 710,
    cudaErrorCooperativeLaunchTooLarge = 720,
    cudaErrorNotSupported = 801,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2, cudaMemcpyDefault = 4 };
enum cudaDeviceAttr : int { cudaDevAttrComputeMode = 20 };
enum cudaComputeMode { cudaComputeModeDefault = 0 };
enum cudaLimit : int;

inline const char *cudaGetErrorName(cudaError_t error) {
    return error ? "cudaErrorUnknown" : "cudaSuccess";
}

inline const char *cudaGetErrorString(cudaError_t error) {
    return error ? "unknown error" : "no error";
}

inline cudaError_t cudaGetLastError() {
    return cudaSuccess;
}

inline cudaError_t cudaDeviceSynchronize() {
    return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int) {
    *value = 0;
    return cudaErrorNotSupported;
}

inline cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit) {
    *value = 0;
    return cudaErrorNotSupported;
}

inline cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes) {
    *free_bytes = *all_bytes = 0;
    return cudaErrorNotSupported;
}

inline cudaError_t cudaDeviceReset() {
    return cudaSuccess;
}

inline cudaError_t cudaMalloc(void **memory, size_t bytes) {
    *memory = malloc(bytes);
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline cudaError_t cudaFree(void *memory) {
    free(memory);
    return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind) {
    memcpy(to, from, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaMemset(void *memory, int byte, size_t bytes) {
    memset(memory, byte, bytes);
    return cudaSuccess;
}
