/*
 * Pointers to libgc's own functions, which the hooks of the same names call.
 *
 * libgclife is not linked against libgc. It must use whichever copy the program chose, even one
 * that is loaded by dlopen, and it must not bring libgc into a program that has none.
 */
#ifndef GCLIFE_LIBGC_H
#define GCLIFE_LIBGC_H

#include "base/span.h"

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/javaxfc.h>

#include <string.h>
#include <wchar.h>

/* A debug allocator's last parameters are a file and a line. Some builds put an address first. */
#define DEBUG_PARAMS void *first, void *second, void *third
#define DEBUG_ARGS first, second, third

/*
 * The allocators that only return a new object, as X(name, parameters, arguments, bytes asked for).
 * The last expression may use `object`, which is the allocator's result.
 */
/* clang-format off */
#define LIBGC_ALLOCATORS(X) \
	X(GC_memalign, (size_t alignment, size_t size), (alignment, size), size) \
	X(GC_valloc, (size_t size), (size), size) \
	X(GC_pvalloc, (size_t size), (size), size) \
	X(GC_wcsdup, (const wchar_t *text), (text), (wcslen(object) + 1) * sizeof(wchar_t)) \
	X(GC_calloc_do_explicitly_typed, (const GC_word *prepared, size_t length), (prepared, length), prepared[length / sizeof *prepared - 2]) \
	X(GC_finalized_malloc, (size_t size, const void *closure), (size, closure), size) \
	X(GC_debug_malloc, (size_t size, DEBUG_PARAMS), (size, DEBUG_ARGS), size) \
	X(GC_debug_malloc_atomic, (size_t size, DEBUG_PARAMS), (size, DEBUG_ARGS), size) \
	X(GC_debug_malloc_uncollectable, (size_t size, DEBUG_PARAMS), (size, DEBUG_ARGS), size) \
	X(GC_debug_malloc_atomic_uncollectable, (size_t size, DEBUG_PARAMS), (size, DEBUG_ARGS), size) \
	X(GC_debug_malloc_ignore_off_page, (size_t size, DEBUG_PARAMS), (size, DEBUG_ARGS), size) \
	X(GC_debug_malloc_atomic_ignore_off_page, (size_t size, DEBUG_PARAMS), (size, DEBUG_ARGS), size) \
	X(GC_debug_malloc_stubborn, (size_t size, DEBUG_PARAMS), (size, DEBUG_ARGS), size) \
	X(GC_debug_malloc_replacement, (size_t size), (size), size) \
	X(GC_debug_malloc_uncollectable_replacement, (size_t size), (size), size) \
	X(GC_debug_generic_malloc, (size_t size, int kind, DEBUG_PARAMS), (size, kind, DEBUG_ARGS), size) \
	X(GC_debug_strdup, (const char *text, DEBUG_PARAMS), (text, DEBUG_ARGS), strlen(object) + 1) \
	X(GC_debug_strndup, (const char *text, size_t most, DEBUG_PARAMS), (text, most, DEBUG_ARGS), strlen(object) + 1) \
	X(GC_debug_wcsdup, (const wchar_t *text, DEBUG_PARAMS), (text, DEBUG_ARGS), (wcslen(object) + 1) * sizeof(wchar_t)) \
	X(GC_debug_gcj_malloc, (size_t size, void *type, DEBUG_PARAMS), (size, type, DEBUG_ARGS), size) \
	X(GC_debug_generic_or_special_malloc, (size_t size, int kind, DEBUG_PARAMS), (size, kind, DEBUG_ARGS), size)

/* In the same form, the allocators that always return the very start of their object. */
#define LIBGC_PLAIN_ALLOCATORS(X) \
	X(GC_strdup, (const char *text), (text), strlen(object) + 1) \
	X(GC_strndup, (const char *text, size_t most), (text, most), strlen(object) + 1) \
	X(GC_calloc_explicitly_typed, (size_t count, size_t size, GC_word layout), (count, size, layout), count * size) \
	X(GC_malloc_uncollectable, (size_t size), (size), size) \
	X(GC_malloc_atomic_uncollectable, (size_t size), (size), size) \
	X(GC_malloc_ignore_off_page, (size_t size), (size), size) \
	X(GC_malloc_atomic_ignore_off_page, (size_t size), (size), size) \
	X(GC_malloc_stubborn, (size_t size), (size), size) \
	X(GC_generic_malloc_ignore_off_page, (size_t size, int kind), (size, kind), size) \
	X(GC_generic_malloc_uncollectable, (size_t size, int kind), (size, kind), size) \
	X(GC_generic_or_special_malloc, (size_t size, int kind), (size, kind), size) \
	X(GC_malloc_explicitly_typed, (size_t size, GC_word layout), (size, layout), size) \
	X(GC_malloc_explicitly_typed_ignore_off_page, (size_t size, GC_word layout), (size, layout), size) \
	X(GC_gcj_malloc, (size_t size, void *type), (size, type), size) \
	X(GC_gcj_malloc_ignore_off_page, (size_t size, void *type), (size, type), size)

/* In the same form, the plain allocators that libgc's other allocators call when a free list is empty. */
#define LIBGC_REFILLERS(X) \
	X(GC_malloc_kind_global, (size_t size, int kind), (size, kind), size) \
	X(GC_generic_malloc, (size_t size, int kind), (size, kind), size)

/* In the same form, the functions that resize the object `old`. */
#define LIBGC_REALLOCATORS(X) \
	X(GC_realloc, (void *old, size_t size), (old, size), size) \
	X(GC_debug_realloc, (void *old, size_t size, DEBUG_PARAMS), (old, size, DEBUG_ARGS), size) \
	X(GC_debug_realloc_replacement, (void *old, size_t size), (old, size), size)

/* In the same form, the functions that resize `old`, and free it even when they fail. */
#define LIBGC_FREEING_REALLOCATORS(X) \
	X(GC_reallocf, (void *old, size_t size), (old, size), size) \
	X(GC_debug_reallocf, (void *old, size_t size, DEBUG_PARAMS), (old, size, DEBUG_ARGS), size) \
	X(GC_debug_reallocf_replacement, (void *old, size_t size), (old, size), size)

/* The functions that free `object`, as X(name, parameters, arguments). */
#define LIBGC_DEALLOCATORS(X) \
	X(GC_free, (void *object), (object)) \
	X(GC_debug_free, (void *object), (object)) \
	X(GC_freezero, (void *object, size_t size), (object, size)) \
	X(GC_debug_freezero, (void *object, size_t size), (object, size))

/* All other functions that the runtime uses, with the types that libgc's headers give them. */
#define LIBGC_FUNCTIONS(X) \
	X(GC_malloc) X(GC_malloc_atomic) X(GC_malloc_kind) X(GC_posix_memalign) \
	X(GC_malloc_many) X(GC_generic_malloc_many) \
	X(GC_base) X(GC_is_marked) X(GC_set_mark_bit) X(GC_clear_mark_bit) X(GC_get_version) \
	X(GC_get_kind_and_size) X(GC_get_oom_fn) X(GC_is_incremental_mode) X(GC_get_find_leak) \
	X(GC_push_all_eager) X(GC_get_total_bytes) X(GC_get_disable_automatic_collection) \
	X(GC_register_finalizer) X(GC_register_finalizer_ignore_self) \
	X(GC_register_finalizer_no_order) X(GC_register_finalizer_unreachable) \
	X(GC_debug_register_finalizer) X(GC_debug_register_finalizer_ignore_self) \
	X(GC_debug_register_finalizer_no_order) X(GC_debug_register_finalizer_unreachable) \
	X(GC_invoke_finalizers) X(GC_should_invoke_finalizers) X(GC_finalize_all) \
	X(GC_set_finalize_on_demand) X(GC_get_finalize_on_demand) X(GC_set_finalizer_notifier) \
	X(GC_set_await_finalize_proc) X(GC_register_long_link) X(GC_toggleref_add) \
	X(GC_register_disclaim_proc) X(GC_init_finalized_malloc) \
	X(GC_set_on_collection_event) X(GC_get_on_collection_event) \
	X(GC_set_start_callback) X(GC_set_on_thread_event) X(GC_set_on_heap_resize) \
	X(GC_expand_hp) X(GC_set_max_heap_size) X(GC_get_min_bytes_allocd) X(GC_get_dont_expand) \
	X(GC_get_on_heap_resize) X(GC_get_warn_proc) \
	X(GC_get_finalizer_notifier) X(GC_get_await_finalize_proc) \
	X(GC_set_warn_proc) X(GC_ignore_warn_proc) \
	X(GC_gcollect) X(GC_try_to_collect) X(GC_enable) X(GC_disable) X(GC_is_disabled) \
	X(GC_get_gc_no) X(GC_get_heap_size) X(GC_get_free_bytes) X(GC_is_init_called) \
	X(GC_thread_is_registered) X(GC_allow_register_threads) X(GC_register_my_thread) \
	X(GC_get_my_stackbottom) X(GC_set_stackbottom) X(GC_get_stack_base) \
	X(GC_call_with_alloc_lock) X(GC_register_has_static_roots_callback) X(GC_exclude_static_roots) \
	X(GC_init) X(GC_start_world_external) X(GC_get_on_thread_event) X(GC_get_start_callback) \
	X(GC_enumerate_reachable_objects_inner) X(GC_mark_and_push) X(GC_push_all) \
	X(GC_get_push_other_roots) X(GC_set_push_other_roots) X(GC_get_all_interior_pointers) \
	X(GC_get_manual_vdb_allowed) X(GC_size) X(GC_get_unmapped_bytes) X(GC_get_free_space_divisor) X(GC_get_expl_freed_bytes_since_gc) \
	X(GC_get_debug_header_size) X(GC_get_suspend_signal) X(GC_get_thr_restart_signal) \
	X(GC_get_size_map_at) X(GC_set_all_interior_pointers) X(GC_set_manual_vdb_allowed) \
	X(GC_atfork_child) X(GC_register_altstack) X(GC_do_blocking) X(GC_is_heap_ptr) \
	X(GC_get_stop_func) X(GC_set_stop_func) X(GC_add_roots) X(GC_set_disable_automatic_collection)
/* clang-format on */

#define LIBGC_ALLOCATOR_FIELD(name, params, args, bytes) void *(*name)params;
#define LIBGC_DEALLOCATOR_FIELD(name, params, args) void(*name) params;
#define LIBGC_FUNCTION_FIELD(name) __typeof__(name) *name;

struct libgc {
	LIBGC_FUNCTIONS(LIBGC_FUNCTION_FIELD)
	LIBGC_ALLOCATORS(LIBGC_ALLOCATOR_FIELD)
	LIBGC_PLAIN_ALLOCATORS(LIBGC_ALLOCATOR_FIELD)
	LIBGC_REFILLERS(LIBGC_ALLOCATOR_FIELD)
	LIBGC_REALLOCATORS(LIBGC_ALLOCATOR_FIELD)
	LIBGC_FREEING_REALLOCATORS(LIBGC_ALLOCATOR_FIELD)
	LIBGC_DEALLOCATORS(LIBGC_DEALLOCATOR_FIELD)
	/* Only releases after 8.2 have this function. */
	__typeof__(GC_toggleref_add) *GC_debug_toggleref_add;
	/* No other library hooks GC_malloc, so a direct call of GC_malloc_kind skips no hook. */
	bool alone;
	struct span code, runtime_code; /* the addresses of libgc, and of libgclife */
	struct span around_mmap_hint;   /* libgc's own data that contains its address for mmap */
	int *markers;                   /* GC_parallel; may be null */
	int *disabled_count;            /* GC_dont_gc; may be null */
	int *all_interior_pointers;     /* may be null */
	unsigned version;               /* 0 while the process has no libgc */
	struct span arrays; /* GC_arrays, which holds its large variables; may be empty */
};

extern HIDDEN struct libgc libgc;

/* A symbol that every libgc has, and that no library has reason to hook. */
#define LIBGC_LANDMARK "GC_get_version"

/* Whether the process has a libgc that comes after libgclife in the loader's search order. */
bool libgc_follows(void);
/* If libgc_follows(), returns the function that libgc_bind() will find under this name. */
void *libgc_function_that_follows(const char *name);
/* Fills in `libgc`. A hook may be called meanwhile, if the program's malloc is libgc's. */
void libgc_bind(void);
/* Whether the process has a libgc, of release 8.2 or later. */
bool libgc_is_usable(void);
/* Returns the size of the blocks that libgc's heap is made of, which is a power of two. */
size_t libgc_block_size(void);
/* Enables collection, and returns what libgc's count of GC_disable() calls was. */
int libgc_enable_fully(void);
/*
 * Whether the module around this code has its own copy of libgc, which the runtime does not hook.
 */
bool libgc_is_built_into(const void *code);
/* Whether the code is in another library that hooks libgc, before or after libgclife. */
bool neighbour_contains(const void *code);

static inline bool libgc_contains(const void *code)
{
	return span_contains(libgc.code, code);
}

static inline bool runtime_contains(const void *code)
{
	return span_contains(libgc.runtime_code, code);
}

/* A libgc that was built without threads registers none, and so this is always true there. */
static inline bool libgc_knows_this_thread(void)
{
	return !libgc.GC_thread_is_registered || libgc.GC_thread_is_registered();
}

#endif
