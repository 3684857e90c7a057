/* Stands in for the Vulkan loader, in front of the real one at REAL_LOADER.
 *
 * After LOSE_AFTER submissions the device is lost, and after FILL_AFTER allocations it has no more
 * memory. */

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };

typedef void *LookUp(void *, const char *);

static LookUp *device_function;
static int (*submit)(void *, uint32_t, void *, void *), (*idle)(void *);
static int (*wait_for)(void *, uint32_t, void *, uint32_t, uint64_t);
static int (*allocate)(void *, void *, void *, void *);
static long submissions, allocations;

static int is_past(const char *variable, long count) {
    const char *limit = getenv(variable);
    return limit && count > atol(limit);
}

/* The submission that loses the device still succeeds. What is in flight ends, as it then does. */
static int failing_submit(void *queue, uint32_t count, void *infos, void *fence) {
    if (is_past("LOSE_AFTER", submissions)) return DEVICE_LOST;
    int result = submit(queue, count, infos, fence);
    if (is_past("LOSE_AFTER", ++submissions)) idle(queue);
    return result;
}

static int failing_wait(void *device, uint32_t count, void *fences, uint32_t all, uint64_t time) {
    return is_past("LOSE_AFTER", submissions) ? DEVICE_LOST : wait_for(device, count, fences, all, time);
}

static int failing_allocate(void *device, void *info, void *callbacks, void *memory) {
    return is_past("FILL_AFTER", ++allocations) ? OUT_OF_DEVICE_MEMORY : allocate(device, info, callbacks, memory);
}

static void *look_up(void *device, const char *name) {
    void *real = device_function(device, name);
    idle = device_function(device, "vkQueueWaitIdle");
    if (!strcmp(name, "vkQueueSubmit2")) return submit = real, failing_submit;
    if (!strcmp(name, "vkWaitForFences")) return wait_for = real, failing_wait;
    if (!strcmp(name, "vkAllocateMemory")) return allocate = real, failing_allocate;
    return real;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    LookUp *instance_function = dlsym(dlopen(getenv("REAL_LOADER"), RTLD_NOW), "vkGetInstanceProcAddr");
    void *real = instance_function(instance, name);
    if (!strcmp(name, "vkGetDeviceProcAddr")) return device_function = real, look_up;
    return real;
}
