// The one file that includes NVIDIA's headers. cudaDeviceProp differs between toolkits, so the runner compiles this
// for the toolkit at hand and links it into the program. simulator/runtime/toolkit.h declares what it defines.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

int warpbook_sim_toolkit_version(void);
void warpbook_sim_toolkit_properties(void *properties, const char *name, size_t memory, int (*attribute)(int which));

int warpbook_sim_toolkit_version(void) {
    return CUDART_VERSION;
}

#define FILL(field, Name) (device->field = attribute(cudaDevAttr##Name))

static void fill_limits(struct cudaDeviceProp *device, int (*attribute)(int which)) {
    FILL(major, ComputeCapabilityMajor);
    FILL(minor, ComputeCapabilityMinor);
    FILL(multiProcessorCount, MultiProcessorCount);
    FILL(warpSize, WarpSize);
    FILL(maxThreadsPerBlock, MaxThreadsPerBlock);
    FILL(maxThreadsDim[0], MaxBlockDimX);
    FILL(maxThreadsDim[1], MaxBlockDimY);
    FILL(maxThreadsDim[2], MaxBlockDimZ);
    FILL(maxGridSize[0], MaxGridDimX);
    FILL(maxGridSize[1], MaxGridDimY);
    FILL(maxGridSize[2], MaxGridDimZ);
    FILL(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
    FILL(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
    FILL(regsPerBlock, MaxRegistersPerBlock);
    FILL(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
    FILL(sharedMemPerBlock, MaxSharedMemoryPerBlock);
    FILL(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
    FILL(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
    FILL(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
}

static void fill_memory(struct cudaDeviceProp *device, int (*attribute)(int which)) {
    FILL(totalConstMem, TotalConstantMemory);
    FILL(memPitch, MaxPitch);
    FILL(textureAlignment, TextureAlignment);
    FILL(texturePitchAlignment, TexturePitchAlignment);
    FILL(surfaceAlignment, SurfaceAlignment);
    FILL(memoryBusWidth, GlobalMemoryBusWidth);
    FILL(l2CacheSize, L2CacheSize);
    FILL(persistingL2CacheMaxSize, MaxPersistingL2CacheSize);
    FILL(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize);
    FILL(globalL1CacheSupported, GlobalL1CacheSupported);
    FILL(localL1CacheSupported, LocalL1CacheSupported);
    FILL(unifiedAddressing, UnifiedAddressing);
    FILL(canMapHostMemory, CanMapHostMemory);
    FILL(managedMemory, ManagedMemory);
    FILL(concurrentManagedAccess, ConcurrentManagedAccess);
    FILL(hostRegisterSupported, HostRegisterSupported);
    FILL(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem);
    FILL(hostRegisterReadOnlySupported, HostRegisterReadOnlySupported);
    FILL(memoryPoolsSupported, MemoryPoolsSupported);
    FILL(memoryPoolSupportedHandleTypes, MemoryPoolSupportedHandleTypes);
}

static void fill_features(struct cudaDeviceProp *device, int (*attribute)(int which)) {
    FILL(pciBusID, PciBusId);
    FILL(concurrentKernels, ConcurrentKernels);
    FILL(asyncEngineCount, AsyncEngineCount);
    FILL(streamPrioritiesSupported, StreamPrioritiesSupported);
    FILL(computePreemptionSupported, ComputePreemptionSupported);
    FILL(cooperativeLaunch, CooperativeLaunch);
    FILL(clusterLaunch, ClusterLaunch);
    FILL(ECCEnabled, EccEnabled);
    FILL(ipcEventSupported, IpcEventSupport);
    FILL(sparseCudaArraySupported, SparseCudaArraySupported);
    FILL(deferredMappingCudaArraySupported, DeferredMappingCudaArraySupported);
    FILL(timelineSemaphoreInteropSupported, TimelineSemaphoreInteropSupported);
    FILL(gpuDirectRDMASupported, GPUDirectRDMASupported);
    FILL(gpuDirectRDMAFlushWritesOptions, GPUDirectRDMAFlushWritesOptions);
    FILL(gpuDirectRDMAWritesOrdering, GPUDirectRDMAWritesOrdering);
#if CUDART_VERSION < 13000
    FILL(clockRate, ClockRate);
    FILL(memoryClockRate, MemoryClockRate);
    FILL(deviceOverlap, GpuOverlap);
    FILL(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio);
#endif
}

void warpbook_sim_toolkit_properties(void *properties, const char *name, size_t memory, int (*attribute)(int which)) {
    struct cudaDeviceProp *device = (struct cudaDeviceProp *)properties;
    memset(device, 0, sizeof *device);
    snprintf(device->name, sizeof device->name, "%s", name);
    device->totalGlobalMem = memory;
    fill_limits(device, attribute);
    fill_memory(device, attribute);
    fill_features(device, attribute);
}
