/* A libvulkan.so.1 that forwards to the real one, REAL_LOADER, and loses the device on purpose.
 *
 * LOSE_IN       The Vulkan function that first reports VK_ERROR_DEVICE_LOST.
 * LOSE_AT       Which call of it on each device does so, from 1.
 * LOSE_DEVICES  How many devices are lost. Later ones work.
 * LOSE_AFTER    If set, calls count only once a file of this name exists.
 * LOSE_FOR_GOOD If set, no device can be created after a loss.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEVICE_LOST = -4 };

/* Each wrapped function takes at most six integers or pointers, which are passed in registers. */
typedef uint64_t Word;
typedef int (*Function)(Word, Word, Word, Word, Word, Word);
typedef void *(*Lookup)(void *, const char *);

static Lookup real_instance_lookup, real_device_lookup;
static int losses, calls, is_lost;

static int loses_in(const char *name) {
    const char *trigger = getenv("LOSE_AFTER");
    if (is_lost || losses >= atoi(getenv("LOSE_DEVICES")) || strcmp(name, getenv("LOSE_IN")) != 0 ||
        (trigger && access(trigger, F_OK) != 0) || ++calls != atoi(getenv("LOSE_AT"))) {
        return 0;
    }
    fprintf(stderr, "[device lost]\n");
    losses++;
    return is_lost = 1;
}

/* These keep failing once the device is lost. Waits still wait, as the real device has work in flight. */
#define FAILING(X) \
    X(vkQueueSubmit, 0) X(vkQueuePresentKHR, 0) X(vkAcquireNextImageKHR, 0) X(vkCreateSwapchainKHR, 0) \
    X(vkGetSemaphoreCounterValue, 0) X(vkAllocateMemory, 0) X(vkCreateImageView, 0) X(vkCreateGraphicsPipelines, 0) \
    X(vkWaitSemaphores, 1) X(vkQueueWaitIdle, 1) X(vkDeviceWaitIdle, 1)

#define DEFINE(name, waits) \
    static Function real_##name; \
    static int lossy_##name(Word a, Word b, Word c, Word d, Word e, Word f) { \
        int fails = loses_in(#name) || is_lost; \
        int result = fails && !waits ? 0 : real_##name(a, b, c, d, e, f); \
        return fails ? DEVICE_LOST : result; \
    }
FAILING(DEFINE)

static Function real_vkCreateDevice;
static int lossy_vkCreateDevice(Word a, Word b, Word c, Word d, Word e, Word f) {
    if (losses > 0 && getenv("LOSE_FOR_GOOD")) {
        return DEVICE_LOST;
    }
    calls = is_lost = 0;
    return loses_in("vkCreateDevice") ? DEVICE_LOST : real_vkCreateDevice(a, b, c, d, e, f);
}

static void *wrap(const char *wanted, void *real) {
#define WRAP(name, waits) \
    if (real && strcmp(wanted, #name) == 0) { \
        real_##name = (Function)real; \
        return (void *)lossy_##name; \
    }
    FAILING(WRAP)
    WRAP(vkCreateDevice, 0)
    return real;
}

static void *device_lookup(void *device, const char *name) {
    return wrap(name, real_device_lookup(device, name));
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    if (!real_instance_lookup) {
        real_instance_lookup = (Lookup)dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    }
    void *real = real_instance_lookup(instance, name);
    if (real && strcmp(name, "vkGetDeviceProcAddr") == 0) {
        real_device_lookup = (Lookup)real;
        return (void *)device_lookup;
    }
    return wrap(name, real);
}
