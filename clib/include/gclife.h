/*
 * The only header that instrumented code includes. See libgclife(3).
 *
 * Instrumented code calls libgc exactly as it did before. Just before the call it stores a note in
 * a thread-local variable. libgclife intercepts the call and reads the note. Instrumented code also
 * links and runs without libgclife; see gclife-import.h.
 *
 * This header is read before the program's own first line, in any dialect from C89 on. It therefore
 * includes no system header, and defines only names that start with gclife_ or GCLIFE_.
 */
#ifndef GCLIFE_H
#define GCLIFE_H

#include "gclife-import.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A place that allocates. It must be constant and static, because its address identifies it. */
struct gclife_site {
	unsigned int gclife_struct_size; /* fields are only ever added at the end */
	unsigned int gclife_line;
	const char *gclife_file;
	const char *gclife_function; /* may be null */
	const char *gclife_type;     /* may be null */
	const char *gclife_host;     /* the language: "c", "nim", ... */
	/*
	 * The source marks of the file and of the type's definition, which distinguish them from
	 * others of the same name. Either may be null. See trace-format.md in gclife's
	 * documentation.
	 */
	const char *gclife_source, *gclife_type_source;
};

struct gclife_note {
	const struct gclife_site *gclife_site; /* for the next allocation only */
	const char *gclife_type; /* for the next allocation only; overrides the site's */
	/* For the next allocation only: the place in a wrapper or library that requests it. */
	const struct gclife_site *gclife_inner;
	/* Where the latest function that may be a wrapper was called, and a hash of its name. */
	const struct gclife_site *gclife_call;
	__UINTPTR_TYPE__ gclife_callee;
	const void *gclife_reserved[3];
};

/* A function that has a breakpoint. The names are those of the source language. */
struct gclife_definition {
	unsigned int gclife_line;
	unsigned int gclife_arity;
	const char *gclife_module;
	const char *gclife_name;
	const char *gclife_parameters; /* their names, with commas between */
	const char *gclife_file;
	const char *gclife_symbol; /* in C */
	const char *gclife_source; /* its source mark; may be null */
};

/* The functions of one C file. */
struct gclife_unit {
	unsigned int gclife_struct_size;     /* fields are only ever added at the end */
	unsigned int gclife_definition_size; /* the same holds for a definition */
	unsigned int gclife_count;
	const char *gclife_host;
	const struct gclife_definition *gclife_definitions;
	/*
	 * One for each function: 0 while its breakpoint is off, and otherwise its id in libgclife.
	 */
	volatile unsigned int *gclife_switches;
};

__extension__ typedef unsigned long long gclife_word;
typedef void (*gclife_code)(void);

/* The kind of an argument or a result. Each of the first eight arguments has four bits for it. */
enum gclife_sort { GCLIFE_OPAQUE, GCLIFE_SIGNED, GCLIFE_UNSIGNED, GCLIFE_REAL, GCLIFE_POINTER };

struct gclife_entry {
	/* If this is not null, the function must call it with the same arguments. */
	gclife_code gclife_again;
	/* If this is not 0, the function must pass it to gclife_leave() at its exit. */
	gclife_word gclife_ticket;
};

#define GCLIFE_INLINE                                                                              \
	static __inline__ __attribute__((__always_inline__, __artificial__, __unused__,            \
	                                 __no_instrument_function__))

#ifndef GCLIFE_RUNTIME
/* Returns libgclife's release. The function's address is null when the library is not loaded. */
extern const char *gclife_version(void) __asm__("gclife_release") GCLIFE_IMPORT;
/* gclife_type() as a function of the library, for a language that cannot include this file. */
extern void gclife_note_type(const char *) GCLIFE_IMPORT;
/* Returns the offset of each thread's note from its thread pointer, which is never 0. */
extern __UINTPTR_TYPE__ gclife_note_offset(void) GCLIFE_IMPORT __attribute__((__cold__));

/* Returns the note's offset, or 0 when the library is not loaded. */
GCLIFE_INLINE __UINTPTR_TYPE__ gclife_find_note(void)
{
	static __UINTPTR_TYPE__ gclife_known;
	__UINTPTR_TYPE__ gclife_offset = __atomic_load_n(&gclife_known, __ATOMIC_RELAXED);
	if (__builtin_expect(!gclife_offset, 0) && GCLIFE_HAS(gclife_note_offset)) {
		gclife_offset = gclife_note_offset();
		__atomic_store_n(&gclife_known, gclife_offset, __ATOMIC_RELAXED);
	}
	return gclife_offset;
}

GCLIFE_INLINE struct gclife_note *gclife_note_at(__UINTPTR_TYPE__ gclife_offset)
{
	return (struct gclife_note *)((__UINTPTR_TYPE__)__builtin_thread_pointer() + gclife_offset);
}

/* Returns one of this file's sites. The emitter defines it at the end of the file. */
#ifdef GCLIFE_SITES
GCLIFE_INLINE const struct gclife_site *gclife_site(unsigned int gclife_number);
#endif

/* Gives this thread's next allocation the site gclife_where. */
GCLIFE_INLINE void gclife_at(const struct gclife_site *gclife_where)
{
	const __UINTPTR_TYPE__ gclife_offset = gclife_find_note();
	if (gclife_offset)
		gclife_note_at(gclife_offset)->gclife_site = gclife_where;
}

/*
 * Like gclife_at(), but wraps an argument, so that it runs after whatever the argument allocates.
 */
GCLIFE_INLINE __SIZE_TYPE__ gclife_size_at(const struct gclife_site *gclife_where,
                                           __SIZE_TYPE__ gclife_size)
{
	gclife_at(gclife_where);
	return gclife_size;
}

GCLIFE_INLINE void *gclife_pointer_at(const struct gclife_site *gclife_where,
                                      const void *gclife_pointer)
{
	gclife_at(gclife_where);
	return (void *)(__UINTPTR_TYPE__)gclife_pointer;
}

/* Like gclife_at(), within a wrapper. If gclife_where is null, libgclife searches the stack. */
GCLIFE_INLINE void gclife_within(const struct gclife_site *gclife_where,
                                 const struct gclife_site *gclife_inner)
{
	const __UINTPTR_TYPE__ gclife_offset = gclife_find_note();
	if (gclife_offset) {
		gclife_note_at(gclife_offset)->gclife_site = gclife_where;
		gclife_note_at(gclife_offset)->gclife_inner = gclife_inner;
	}
}

GCLIFE_INLINE __SIZE_TYPE__ gclife_size_within(const struct gclife_site *gclife_where,
                                               const struct gclife_site *gclife_inner,
                                               __SIZE_TYPE__ gclife_size)
{
	gclife_within(gclife_where, gclife_inner);
	return gclife_size;
}

GCLIFE_INLINE void *gclife_pointer_within(const struct gclife_site *gclife_where,
                                          const struct gclife_site *gclife_inner,
                                          const void *gclife_pointer)
{
	gclife_within(gclife_where, gclife_inner);
	return (void *)(__UINTPTR_TYPE__)gclife_pointer;
}

/* Notes the site just before a call to a function that may be a wrapper. */
GCLIFE_INLINE void gclife_calling(const struct gclife_site *gclife_where,
                                  unsigned int gclife_callee)
{
	const __UINTPTR_TYPE__ gclife_offset = gclife_find_note();
	if (gclife_offset) {
		gclife_note_at(gclife_offset)->gclife_call = gclife_where;
		gclife_note_at(gclife_offset)->gclife_callee = gclife_callee;
	}
}

/* At the entry of a wrapper, returns the site that its caller noted for it, or null. */
GCLIFE_INLINE const struct gclife_site *gclife_called(unsigned int gclife_callee)
{
	const __UINTPTR_TYPE__ gclife_offset = gclife_find_note();
	if (!gclife_offset || gclife_note_at(gclife_offset)->gclife_callee != gclife_callee)
		return 0;
	gclife_note_at(gclife_offset)->gclife_callee = 0;
	return gclife_note_at(gclife_offset)->gclife_call;
}

/* Gives the next allocation this type. The string must never move or change. */
GCLIFE_INLINE void gclife_type(const char *gclife_name)
{
	const __UINTPTR_TYPE__ gclife_offset = gclife_find_note();
	if (gclife_offset)
		gclife_note_at(gclife_offset)->gclife_type = gclife_name;
}

GCLIFE_INLINE __SIZE_TYPE__ gclife_typed_size_at(const struct gclife_site *gclife_where,
                                                 const char *gclife_name, __SIZE_TYPE__ gclife_size)
{
	gclife_type(gclife_name);
	return gclife_size_at(gclife_where, gclife_size);
}

/*
 * A function's breakpoint is one test at its entry. To see its exit too, the function calls itself
 * once more, and that call skips the test. The body therefore stays as it was, with its tail calls.
 */
extern void gclife_load(const struct gclife_unit *gclife_functions) GCLIFE_IMPORT;
extern void gclife_unload(const struct gclife_unit *gclife_functions) GCLIFE_IMPORT;
/*
 * gclife_what has the function's id, and the arguments' sorts from bit 32. A word follows for each.
 */
extern struct gclife_entry gclife_enter(gclife_word gclife_what, void *gclife_frame,
                                        void *gclife_caller, gclife_code gclife_self,
                                        ...) GCLIFE_IMPORT __attribute__((__cold__));
extern void gclife_leave(gclife_word gclife_ticket, unsigned int gclife_result_sort,
                         gclife_word gclife_result) GCLIFE_IMPORT;
extern void gclife_land(void *gclife_frame) GCLIFE_IMPORT;

GCLIFE_INLINE void gclife_loaded(const struct gclife_unit *gclife_functions)
{
	if (GCLIFE_HAS(gclife_load))
		gclife_load(gclife_functions);
}

GCLIFE_INLINE void gclife_unloaded(const struct gclife_unit *gclife_functions)
{
	if (GCLIFE_HAS(gclife_unload))
		gclife_unload(gclife_functions);
}

/* The emitter defines these at the end of a file that has breakpoints. */
#ifdef GCLIFE_SITES
GCLIFE_INLINE unsigned int gclife_switch(unsigned int gclife_number);
GCLIFE_INLINE gclife_code gclife_own_code(unsigned int gclife_number);
#endif

/* Returns the bits of an integer or of a double. The caller passes 0 for the other. */
GCLIFE_INLINE gclife_word gclife_word_of(gclife_word gclife_whole, double gclife_real)
{
	gclife_word gclife_bits;
	__builtin_memcpy(&gclife_bits, &gclife_real, sizeof gclife_bits);
	return gclife_whole | gclife_bits;
}

/* Reports the exit of a function that cannot call itself, as the cleanup of a variable. */
GCLIFE_INLINE void gclife_leave_scope(const gclife_word *gclife_ticket)
{
	if (*gclife_ticket)
		gclife_leave(*gclife_ticket, GCLIFE_OPAQUE, 0);
}

/* Wraps a call to setjmp, and ends the traced calls that a longjmp has skipped. */
GCLIFE_INLINE int gclife_landed(int gclife_result)
{
	if (gclife_result && GCLIFE_HAS(gclife_land))
		gclife_land(__builtin_dwarf_cfa());
	return gclife_result;
}

/*
 * Scopes are for a language whose code allocates through its own library, in the same executable. A
 * scope is a site that holds for any number of allocations.
 */
#ifdef GCLIFE_SCOPES
__thread const struct gclife_site *gclife_current_scope
        __attribute__((__weak__, __visibility__("hidden"), __tls_model__("initial-exec")));

__thread const struct gclife_site *gclife_inner_scope
        __attribute__((__weak__, __visibility__("hidden"), __tls_model__("initial-exec")));

/* The user's code sets the scope, which holds until it sets another. */
GCLIFE_INLINE void gclife_scope(const struct gclife_site *gclife_where)
{
	gclife_current_scope = gclife_where;
}

/* Whichever code calls the language's allocator sets the inner site. */
GCLIFE_INLINE void gclife_scope_inner(const struct gclife_site *gclife_where)
{
	gclife_inner_scope = gclife_where;
}

/* The language's allocator copies both to the note before each of its calls into libgc. */
GCLIFE_INLINE void gclife_at_scope(const struct gclife_site *gclife_otherwise)
{
	if (gclife_current_scope)
		gclife_within(gclife_current_scope, gclife_inner_scope);
	else
		gclife_at(gclife_inner_scope ? gclife_inner_scope : gclife_otherwise);
}

GCLIFE_INLINE void gclife_restore_scope(const struct gclife_site *const *gclife_kept)
{
	gclife_scope(*gclife_kept);
}

/* Also clears the type, in case the call did not allocate. */
GCLIFE_INLINE void gclife_end_call(const struct gclife_site *const *gclife_kept)
{
	gclife_scope(*gclife_kept);
	gclife_type(0);
}

GCLIFE_INLINE void gclife_restore_inner(const struct gclife_site *const *gclife_kept)
{
	gclife_scope_inner(*gclife_kept);
}

/* Put this first in a block where the library calls the user's code. It restores the scope. */
#define GCLIFE_KEEP_SITE                                                                           \
	const struct gclife_site *const gclife_kept                                                \
	        __attribute__((__cleanup__(gclife_restore_scope))) = gclife_current_scope
/* This restores the inner site too. It is for finalizers, which may run between two allocations. */
#define GCLIFE_KEEP_SCOPE                                                                          \
	GCLIFE_KEEP_SITE;                                                                          \
	const struct gclife_site *const gclife_kept_inner                                          \
	        __attribute__((__cleanup__(gclife_restore_inner))) = gclife_inner_scope
#endif
#endif

#ifdef __cplusplus
}
#endif

/*
 * A C++ new-expression stores its type and size in the note. An operator new uses them when it
 * calls libgc. They are cleared after the expression, because it may not have called libgc at all.
 */
#if defined __cplusplus && defined GCLIFE_SITES
#if __cplusplus >= 202002L
#define GCLIFE_ANY_TIME constexpr
#define GCLIFE_AT_RUN_TIME if (!__builtin_is_constant_evaluated())
#else
#define GCLIFE_ANY_TIME
#define GCLIFE_AT_RUN_TIME
#endif

GCLIFE_INLINE void gclife_expect(const char *gclife_name, __SIZE_TYPE__ gclife_size) throw()
{
	const __UINTPTR_TYPE__ gclife_offset = gclife_find_note();
	if (gclife_offset) {
		gclife_note_at(gclife_offset)->gclife_reserved[0] = gclife_name;
		gclife_note_at(gclife_offset)->gclife_reserved[1] = (const void *)gclife_size;
	}
}

/* libgclife extracts the type's name from this string. */
template <class gclife_T> GCLIFE_INLINE const char *gclife_signature() throw()
{
	return __PRETTY_FUNCTION__;
}

template <class gclife_T> GCLIFE_ANY_TIME GCLIFE_INLINE void gclife_new(gclife_T *) throw()
{
	GCLIFE_AT_RUN_TIME gclife_expect(gclife_signature<gclife_T>(), sizeof(gclife_T));
}

template <class gclife_T> GCLIFE_ANY_TIME GCLIFE_INLINE void gclife_new_array(gclife_T *) throw()
{
	GCLIFE_AT_RUN_TIME gclife_expect(gclife_signature<gclife_T[]>(), 0);
}

template <class gclife_T>
GCLIFE_ANY_TIME GCLIFE_INLINE gclife_T *gclife_made(gclife_T *gclife_object) throw()
{
	GCLIFE_AT_RUN_TIME gclife_expect(0, 0);
	return gclife_object;
}

GCLIFE_INLINE __SIZE_TYPE__ gclife_size_of_new(__SIZE_TYPE__ gclife_size) throw()
{
	const __UINTPTR_TYPE__ gclife_offset = gclife_find_note();
	if (gclife_offset) {
		const void **gclife_expected = gclife_note_at(gclife_offset)->gclife_reserved;
		if (!gclife_expected[1] || gclife_expected[1] == (const void *)gclife_size)
			gclife_type((const char *)gclife_expected[0]);
		gclife_expected[0] = 0;
	}
	return gclife_size;
}
#endif

#endif
