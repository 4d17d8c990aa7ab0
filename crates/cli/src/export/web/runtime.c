// What Luau, ufbx and wasi-libc need and a browser does not have.

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Rust's side of this is in orogen-app's host/web/c_runtime.rs.
void *orogen_allocate(size_t size, size_t alignment);
void orogen_free(void *block, size_t size, size_t alignment);
_Noreturn void orogen_abort(const char *cause);

// C uses Rust's heap, because two allocators would both claim the memory after the program's data.
// The size and the alignment of a block are kept just before it.

void *aligned_alloc(size_t alignment, size_t size) {
    alignment = alignment < 16 ? 16 : alignment;
    char *start = size <= PTRDIFF_MAX - 2 * alignment ? orogen_allocate(size + alignment, alignment) : NULL;
    if (!start) return NULL;
    size_t *block = (size_t *)(start + alignment);
    block[-1] = size;
    block[-2] = alignment;
    return block;
}

void free(void *pointer) {
    size_t *block = pointer;
    if (block) orogen_free((char *)block - block[-2], block[-1] + block[-2], block[-2]);
}

void *malloc(size_t size) { return aligned_alloc(16, size); }

void *calloc(size_t count, size_t size) {
    void *block = __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);
    return block ? memset(block, 0, size) : NULL;
}

void *realloc(void *old, size_t size) {
    void *block = malloc(size);
    if (block && old) {
        size_t old_size = ((size_t *)old)[-1];
        memcpy(block, old, old_size < size ? old_size : size);
        free(old);
    }
    return block;
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    return (*block = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}

// wasi-libc's own names for them.
void *__libc_malloc(size_t size) __attribute__((alias("malloc")));
void *__libc_calloc(size_t count, size_t size) __attribute__((alias("calloc")));
void __libc_free(void *block) __attribute__((alias("free")));

// The calls that Clang's -wasm-enable-sjlj makes. A function's invocation is known by an address on its stack.

__asm__(".globl __c_longjmp\n.tagtype __c_longjmp i32\n__c_longjmp:\n");

struct jump {
    void *invocation;
    uint32_t label;
    struct { struct jump *jump; int value; } thrown;
};

void __wasm_setjmp(struct jump *jump, uint32_t label, void *invocation) {
    jump->invocation = invocation;
    jump->label = label;
}

uint32_t __wasm_setjmp_test(struct jump *jump, void *invocation) {
    return jump->invocation == invocation ? jump->label : 0;
}

void __wasm_longjmp(struct jump *jump, int value) {
    jump->thrown.jump = jump;
    jump->thrown.value = value ? value : 1;
    __builtin_wasm_throw(1, &jump->thrown);
}

// Only Luau's compiler throws, and an exported game's scripts are compiled already.

void *__cxa_allocate_exception(size_t size) { return malloc(size); }

void __cxa_throw(void *exception, void *type, void *destructor) {
    orogen_abort("a script that was compiled in the browser has a syntax error");
}

// There are no files, and the engine gives scripts no clock.

#define WASI(name, ...) int32_t __imported_wasi_snapshot_preview1_##name(__VA_ARGS__)

WASI(clock_time_get, int32_t clock, int64_t precision, int64_t *time) { return *time = 0; }
WASI(environ_sizes_get, int32_t *count, int32_t *size) { return *count = *size = 0; }
WASI(environ_get, int32_t list, int32_t text) { return 0; }
WASI(fd_close, int32_t file) { return EBADF; }
WASI(fd_fdstat_get, int32_t file, int32_t status) { return EBADF; }
WASI(fd_fdstat_set_flags, int32_t file, int32_t flags) { return EBADF; }
WASI(fd_prestat_get, int32_t file, int32_t status) { return EBADF; }
WASI(fd_prestat_dir_name, int32_t file, int32_t name, int32_t length) { return EBADF; }
WASI(fd_read, int32_t file, int32_t parts, int32_t count, int32_t read) { return EBADF; }
WASI(fd_seek, int32_t file, int64_t offset, int32_t from, int32_t reached) { return EBADF; }
WASI(fd_write, int32_t file, int32_t parts, int32_t count, int32_t written) { return EBADF; }
WASI(path_open, int32_t folder, int32_t lookup, int32_t path, int32_t length, int32_t open, int64_t rights,
     int64_t inherited, int32_t flags, int32_t file) { return EBADF; }

void __imported_wasi_snapshot_preview1_proc_exit(int32_t status) { orogen_abort("C code called exit"); }
