/*
 * All that instrumented code includes. See libgclife(3).
 *
 * Instrumented code calls libgc exactly as it did before. Just ahead of the call it leaves a note
 * in a thread-local variable, which libgclife picks up on its way between the program and libgc.
 * The references are weak, so an instrumented object also links and runs without libgclife.
 *
 * This header is read before the program's own first line, in any dialect from C89 on. It
 * therefore includes nothing and defines only names that start with gclife_ or GCLIFE_.
 */
#ifndef GCLIFE_H
#define GCLIFE_H

#ifdef __cplusplus
extern "C" {
#endif

/* A place that allocates. It is constant and static: its address is its identity. */
struct gclife_site {
	unsigned int gclife_struct_size; /* fields are only ever added at the end */
	unsigned int gclife_line;
	const char *gclife_file;
	const char *gclife_function; /* may be null */
	const char *gclife_type;     /* may be null */
	const char *gclife_host;     /* the language: "c", "nim", ... */
};

struct gclife_note {
	const struct gclife_site *gclife_site; /* for the next allocation only */
	const char *gclife_type; /* for the next allocation only; overrides the site's */
	const void *gclife_reserved[6];
};

#define GCLIFE_IMPORT __attribute__((__weak__, __visibility__("default")))
#define GCLIFE_INLINE                                                                              \
	static __inline__ __attribute__((__always_inline__, __artificial__, __unused__))

#ifndef GCLIFE_RUNTIME
/* The release of the library. Its address is null when the library is not loaded. */
extern const char *gclife_version(void) GCLIFE_IMPORT;
extern __thread struct gclife_note gclife_note GCLIFE_IMPORT
        __attribute__((__tls_model__("initial-exec")));

/* This file's descriptors, by number. The emitter defines it at the end of the file. */
#ifdef GCLIFE_SITES
GCLIFE_INLINE const struct gclife_site *gclife_site(unsigned int gclife_number);
#endif

/* The next allocation of this thread is made at gclife_where. */
GCLIFE_INLINE void gclife_at(const struct gclife_site *gclife_where)
{
	if (gclife_version)
		gclife_note.gclife_site = gclife_where;
}

/* As gclife_at(), around an argument, so that it runs after whatever the argument allocates. */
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

/* The next allocation has this type. The text must stay, unchanged, at this address. */
GCLIFE_INLINE void gclife_type(const char *gclife_name)
{
	if (gclife_version)
		gclife_note.gclife_type = gclife_name;
}

GCLIFE_INLINE __SIZE_TYPE__ gclife_typed_size_at(const struct gclife_site *gclife_where,
                                                 const char *gclife_name, __SIZE_TYPE__ gclife_size)
{
	gclife_type(gclife_name);
	return gclife_size_at(gclife_where, gclife_size);
}

/* For a language whose code allocates through a library of its own, in the same executable. */
#ifdef GCLIFE_SCOPES
__thread const struct gclife_site *gclife_current_scope
        __attribute__((__weak__, __visibility__("hidden"), __tls_model__("initial-exec")));

/* The code names the site, which holds until it names another, ... */
GCLIFE_INLINE void gclife_scope(const struct gclife_site *gclife_where)
{
	gclife_current_scope = gclife_where;
}

/* ... and the library claims it for each call into libgc, however many there are. */
GCLIFE_INLINE void gclife_at_scope(const struct gclife_site *gclife_otherwise)
{
	gclife_at(gclife_current_scope ? gclife_current_scope : gclife_otherwise);
}

GCLIFE_INLINE void gclife_restore_scope(const struct gclife_site *const *gclife_kept)
{
	gclife_scope(*gclife_kept);
}

/* Opens a finalizer, which may run between two such calls. */
#define GCLIFE_KEEP_SCOPE                                                                          \
	const struct gclife_site *const gclife_kept                                                \
	        __attribute__((__cleanup__(gclife_restore_scope))) = gclife_current_scope
#endif
#endif

#ifdef __cplusplus
}
#endif

#endif
