// Stands in front of the OpenCL loader, to imitate lesser devices, to fail calls on request, and to
// count the driver's objects. opencl3 loads it from OPENCL_DYLIB_PATH. Build it with
//
//     cc -shared -fPIC shim.c -Wl,--no-as-needed -l:libOpenCL.so.1 -o shim.so
//
// These variables describe the device. Calls that such a device would refuse are refused.
//
//     SHIM_GROUP, SHIM_KERNEL_GROUP  the most items in a work-group, as the device or a kernel says
//     SHIM_LOCAL_MEMORY, SHIM_MEMORY, SHIM_LARGEST_BUFFER  bytes
//     SHIM_WITHOUT                   extensions that it lacks
//     SHIM_VERSION, SHIM_DRIVER      what it gives as its version of OpenCL, and as its driver's
//     SHIM_NO_COMPILER               it cannot build programs
//     SHIM_AS_GPU                    it claims to be a GPU
//     SHIM_BROKEN_PLATFORM           a platform that fails every call comes first
//     SHIM_SKIPS                     a kernel that silently does nothing

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// From OpenCL's cl.h.
enum {
    OUT_OF_RESOURCES = -5, OUT_OF_HOST_MEMORY = -6, BUILD_FAILURE = -11,
    FAILED_EVENT = -14, INVALID_WORK_GROUP_SIZE = -54, INVALID_BUFFER_SIZE = -61,
    DEVICE_TYPE = 0x1000, DEVICE_GROUP = 0x1004, DEVICE_LARGEST_BUFFER = 0x1010,
    DEVICE_MEMORY = 0x101f, DEVICE_LOCAL_MEMORY = 0x1023, DEVICE_EXTENSIONS = 0x1030,
    DEVICE_COMPILER = 0x1028, DRIVER_VERSION = 0x102d, DEVICE_VERSION = 0x102f,
    MEM_SIZE = 0x1102, MEM_MAP_COUNT = 0x1104, KERNEL_NAME = 0x1190, KERNEL_GROUP = 0x11b0,
    KERNEL_LOCAL_MEMORY = 0x11b2, TYPE_GPU = 4, MEM_ALLOC_HOST_PTR = 16,
};
typedef void* Object;
#define INFO uint32_t name, size_t size, void *value, size_t *size_out
#define WAITS uint32_t count, const Object *waits, Object *event
#define REAL(function) ((__typeof__(function)*)dlsym(RTLD_NEXT, #function))
int clGetMemObjectInfo(Object, INFO), clGetKernelInfo(Object, INFO);
int clEnqueueMarkerWithWaitList(Object, WAITS);

static uint64_t limit(const char* variable) {
    return getenv(variable) ? strtoull(getenv(variable), NULL, 10) : UINT64_MAX;
}

static int lacks(const char* extension) {
    return getenv("SHIM_WITHOUT") && strstr(getenv("SHIM_WITHOUT"), extension);
}

// ---- Faults, numbered as `Call` is in shim.rs

enum { NONE, ALLOCATION, TRANSFER, LOST_TRANSFER, LAUNCH, PREPARATION };
static atomic_int failing, passes_left, failures_left, failure_code, fired;
static _Atomic Object lost_event;

// Lets `passes` calls of a kind go by, and then fails `failures`. Every other PREPARATION fails.
void shim_fail(int kind, int passes, int failures, int code) {
    failing = kind;
    passes_left = passes;
    failures_left = failures;
    failure_code = code;
    fired = 0;
}

int shim_fired(void) { return fired; }

static int fault(int kind) {
    if (kind != failing || passes_left-- > 0 || failures_left-- <= 0) return 0;
    fired++;
    return failure_code;
}

// What a context keeps is made only once, so each function fails its first try at everything.
#define PREPARATION_FAULT(refusal)                                \
    static int has_failed;                                        \
    if (failing == PREPARATION && (has_failed = !has_failed)) {   \
        fired++;                                                  \
        return refusal;                                           \
    }
#define NO_OBJECT(code) (*status = (code), NULL)

// ---- Live objects, in the order of `Live` in shim.rs

static atomic_long events, programs, kernels, lost_mappings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Object buffers[1 << 16];
static long buffer_count;

static long ask(Object buffer, uint32_t name) {
    size_t wide = 0;
    uint32_t narrow = 0;
    if (name == MEM_SIZE) clGetMemObjectInfo(buffer, name, sizeof wide, &wide, NULL);
    else clGetMemObjectInfo(buffer, name, sizeof narrow, &narrow, NULL);
    return wide + narrow;
}

static long total(uint32_t name) {
    long sum = 0;
    pthread_mutex_lock(&lock);
    for (long i = 0; i < buffer_count; i++) sum += ask(buffers[i], name);
    pthread_mutex_unlock(&lock);
    return sum;
}

void shim_live(long counts[6]) {
    long mappings = total(MEM_MAP_COUNT) + lost_mappings;
    long all[] = {buffer_count, total(MEM_SIZE), events, mappings, programs, kernels};
    memcpy(counts, all, sizeof all);
}

static Object listed(Object buffer) {
    pthread_mutex_lock(&lock);
    if (buffer) buffers[buffer_count++] = buffer;
    pthread_mutex_unlock(&lock);
    return buffer;
}

static Object counted(atomic_long* count, Object object) {
    *count += object != NULL;
    return object;
}

static int with_event(Object* event, int status) {
    events += event && !status;
    return status;
}

int clRetainMemObject(Object buffer) { return REAL(clRetainMemObject)(listed(buffer)); }

int clReleaseMemObject(Object buffer) {
    pthread_mutex_lock(&lock);
    long at = 0;
    while (at < buffer_count && buffers[at] != buffer) at++;
    if (at < buffer_count) buffers[at] = buffers[--buffer_count];
    pthread_mutex_unlock(&lock);
    // PoCL may lower the count a moment after clFinish has returned.
    for (int tries = 0; tries < 2000 && ask(buffer, MEM_MAP_COUNT); tries++) usleep(1000);
    lost_mappings += ask(buffer, MEM_MAP_COUNT);
    return REAL(clReleaseMemObject)(buffer);
}

int clReleaseEvent(Object event) {
    if (event == lost_event) lost_event = NULL;
    events--;
    return REAL(clReleaseEvent)(event);
}

int clReleaseProgram(Object program) {
    programs--;
    return REAL(clReleaseProgram)(program);
}

int clReleaseKernel(Object kernel) {
    kernels--;
    return REAL(clReleaseKernel)(kernel);
}

// ---- Platforms and devices

static char broken_platform;

int clGetPlatformIDs(uint32_t room, Object* platforms, uint32_t* found) {
    int more = getenv("SHIM_BROKEN_PLATFORM") != NULL;
    if (platforms && more) *platforms++ = &broken_platform, room--;
    int status = REAL(clGetPlatformIDs)(room, platforms, found);
    if (found) *found += more;
    return status;
}

int clGetPlatformInfo(Object platform, INFO) {
    if (platform == &broken_platform) return OUT_OF_HOST_MEMORY;
    return REAL(clGetPlatformInfo)(platform, name, size, value, size_out);
}

int clGetDeviceIDs(Object platform, uint64_t type, uint32_t room, Object* ids, uint32_t* found) {
    if (platform == &broken_platform) return OUT_OF_HOST_MEMORY;
    return REAL(clGetDeviceIDs)(platform, type, room, ids, found);
}

static void cap(void* value, const char* variable) {
    if (limit(variable) < *(uint64_t*)value) *(uint64_t*)value = limit(variable);
}

int clGetDeviceInfo(Object device, INFO) {
    const char* text = name == DEVICE_VERSION   ? getenv("SHIM_VERSION")
                       : name == DRIVER_VERSION ? getenv("SHIM_DRIVER")
                                                : NULL;
    if (text) {
        if (size_out) *size_out = strlen(text) + 1;
        if (value) strcpy(value, text);
        return 0;
    }
    int status = REAL(clGetDeviceInfo)(device, name, size, value, size_out);
    if (status || !value) return status;
    if (name == DEVICE_TYPE && getenv("SHIM_AS_GPU")) *(uint64_t*)value = TYPE_GPU;
    if (name == DEVICE_COMPILER && getenv("SHIM_NO_COMPILER")) *(uint32_t*)value = 0;
    if (name == DEVICE_GROUP) cap(value, "SHIM_GROUP");
    if (name == DEVICE_LOCAL_MEMORY) cap(value, "SHIM_LOCAL_MEMORY");
    if (name == DEVICE_MEMORY) cap(value, "SHIM_MEMORY");
    if (name == DEVICE_LARGEST_BUFFER) cap(value, "SHIM_LARGEST_BUFFER");
    for (char* word = value; name == DEVICE_EXTENSIONS && *word;) {
        size_t length = strcspn(word, " ");
        if (lacks(strndupa(word, length))) memset(word, ' ', length);
        word += length + (word[length] == ' ');
    }
    return 0;
}

// ---- Buffers and transfers

Object clCreateBuffer(Object context, uint64_t flags, size_t size, void* host, int* status) {
    if (flags & MEM_ALLOC_HOST_PTR) {
        PREPARATION_FAULT(NO_OBJECT(OUT_OF_HOST_MEMORY))
    } else if ((*status = fault(ALLOCATION))) {
        return NULL;
    } else if (size > limit("SHIM_LARGEST_BUFFER")) {
        return NO_OBJECT(INVALID_BUFFER_SIZE);
    }
    return listed(REAL(clCreateBuffer)(context, flags, size, host, status));
}

void* clEnqueueMapBuffer(Object queue, Object buffer, uint32_t blocks, uint64_t flags,
                         size_t offset, size_t size, WAITS, int* status) {
    PREPARATION_FAULT(NO_OBJECT(OUT_OF_HOST_MEMORY))
    void* start = REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, size, count, waits,
                                           event, status);
    with_event(event, *status);
    return start;
}

int clEnqueueUnmapMemObject(Object queue, Object buffer, void* start, WAITS) {
    return with_event(event, REAL(clEnqueueUnmapMemObject)(queue, buffer, start, count, waits, event));
}

// A lost transfer is accepted and never done, and only its event says so.
#define TRANSFER_CALL(function)                                                                    \
    int function(Object queue, Object buffer, uint32_t blocks, size_t offset, size_t size,         \
                 void* host, WAITS) {                                                              \
        int status = fault(TRANSFER);                                                              \
        if (fault(LOST_TRANSFER)) {                                                                \
            status = clEnqueueMarkerWithWaitList(queue, count, waits, event);                      \
            lost_event = *event;                                                                   \
        } else if (!status) {                                                                      \
            status = REAL(function)(queue, buffer, blocks, offset, size, host, count, waits, event); \
        }                                                                                          \
        return with_event(event, status);                                                          \
    }
TRANSFER_CALL(clEnqueueReadBuffer)
TRANSFER_CALL(clEnqueueWriteBuffer)

int clWaitForEvents(uint32_t count, const Object* waits) {
    return waits[0] == lost_event ? FAILED_EVENT
                                  : fault(TRANSFER) ?: REAL(clWaitForEvents)(count, waits);
}

int clFinish(Object queue) { return fault(TRANSFER) ?: REAL(clFinish)(queue); }

// ---- Programs and launches

Object clCreateProgramWithSource(Object context, uint32_t count, const char** texts,
                                 const size_t* lengths, int* status) {
    PREPARATION_FAULT(NO_OBJECT(OUT_OF_HOST_MEMORY))
    const char* all[count + 3];
    size_t all_lengths[count + 3];
    all[0] = lacks("cl_khr_fp64") ? "#define double not_on_this_device\n" : "";
    all[1] = lacks("cl_khr_int64_base_atomics")
                 ? "#define atom_add not_on_this_device\n#define atom_cmpxchg not_on_this_device\n"
                 : "";
    all[2] = lacks("cl_khr_int64_extended_atomics") ? "#undef cl_khr_int64_extended_atomics\n" : "";
    for (uint32_t i = 0; i < count + 3; i++) {
        all_lengths[i] = i >= 3 && lengths ? lengths[i - 3] : 0;
        if (i >= 3) all[i] = texts[i - 3];
    }
    return counted(&programs,
                   REAL(clCreateProgramWithSource)(context, count + 3, all, all_lengths, status));
}

int clBuildProgram(Object program, uint32_t count, const Object* devices, const char* options,
                   void* notify, void* data) {
    PREPARATION_FAULT(BUILD_FAILURE)
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

Object clCreateKernel(Object program, const char* name, int* status) {
    PREPARATION_FAULT(NO_OBJECT(OUT_OF_HOST_MEMORY))
    return counted(&kernels, REAL(clCreateKernel)(program, name, status));
}

int clGetKernelWorkGroupInfo(Object kernel, Object device, INFO) {
    int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, size_out);
    if (!status && value && name == KERNEL_GROUP) cap(value, "SHIM_KERNEL_GROUP");
    return status;
}

static _Thread_local time_t seconds_per_trial, seconds_skipped;

// Makes each trial of the device's rate seem so long to this thread, if the library is also in
// LD_PRELOAD. A trial of one group only measures the cost of a launch, and is left alone.
void shim_slow_down(int seconds) { seconds_per_trial = seconds; }

int clock_gettime(clockid_t clock, struct timespec* now) {
    int status = REAL(clock_gettime)(clock, now);
    if (clock == CLOCK_MONOTONIC) now->tv_sec += seconds_skipped;
    return status;
}

static int is_named(Object kernel, const char* wanted) {
    char name[64] = "";
    return wanted && !clGetKernelInfo(kernel, KERNEL_NAME, sizeof name, name, NULL) &&
           !strcmp(name, wanted);
}

int clEnqueueNDRangeKernel(Object queue, Object kernel, uint32_t dimensions, const size_t* offset,
                           const size_t* items, const size_t* group, WAITS) {
    if (group && (*group > limit("SHIM_GROUP") || *group > limit("SHIM_KERNEL_GROUP")))
        return INVALID_WORK_GROUP_SIZE;
    uint64_t local = 0;
    if (getenv("SHIM_LOCAL_MEMORY"))
        clGetKernelWorkGroupInfo(kernel, NULL, KERNEL_LOCAL_MEMORY, sizeof local, &local, NULL);
    if (local > limit("SHIM_LOCAL_MEMORY")) return OUT_OF_RESOURCES;
    if (is_named(kernel, getenv("SHIM_SKIPS"))) return 0;
    if (seconds_per_trial && is_named(kernel, "scatter_at_random") && *items > *group)
        seconds_skipped += seconds_per_trial;
    return fault(LAUNCH) ?: with_event(event, REAL(clEnqueueNDRangeKernel)(
        queue, kernel, dimensions, offset, items, group, count, waits, event));
}
