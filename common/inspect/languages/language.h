/*
 * The description of a language whose objects show their own types. Each language is one file in
 * this folder, and one row in table.c.
 *
 * The program's threads may be running while these functions read its objects, so an object may be
 * half written. A function must not call into the language. It may follow an address that it finds
 * in an object only through the target, because that address may be wrong.
 */
#ifndef GCLIFE_INSPECT_LANGUAGE_H
#define GCLIFE_INSPECT_LANGUAGE_H

#include "format/heap_wire.h"
#include "frames.h"
#include "inspect/target_module.h"

/* Of an object that fills a page or more, type_of() and read_header() get only this many words. */
enum { OBJECT_FIRST_WORDS = 4 };

/* An object to be read, with what is known about its allocation. */
struct heap_object {
	struct reader *reader;
	uintptr_t address;      /* in the target; read_header() does not get it */
	const uintptr_t *words; /* the contents */
	size_t size;
	int form; /* what form_of() returned for the function that allocated the object */
	bool is_atomic, is_uncollectable;
	bool is_from_other_allocator; /* than GC_malloc, GC_malloc_atomic and GC_malloc_kind */
	/* The object is from GC_malloc_many. While unused, its first word links to the next. */
	bool is_in_batch;
	bool ends_batch; /* so that link is 0 */
	/* The allocation was not seen, so `size` is that of the slot, which may be much larger. */
	bool is_slot;
};

/* What the first words of the objects from one site have shown so far. */
struct header {
	uintptr_t word;      /* the first word that identifies the type */
	uintptr_t other;     /* the latest first word that agreed with that type */
	const char *name;    /* mangled; may be null */
	bool is_mixed;       /* the objects are not all of one type */
	bool is_provisional; /* only objects that may have been unfinished have shown the type */
};

/* How one more object compares with those that a header describes. */
enum header_fit {
	HEADER_FITS,
	HEADER_BLANK, /* The object has no header, which a constructor may yet give it. */
	HEADER_WRONG, /* The object is of another type or of none, unless it is unfinished. */
	HEADER_OF_OTHER_TYPE, /* The object is of another type, whether or not it is finished. */
};

/*
 * Receives the name of the word at an offset in an object. If the offset is LABEL_VARIABLE, the
 * object as a whole is a variable of that name.
 */
typedef void labeler(uintptr_t object, size_t offset, const char *name);
#define LABEL_VARIABLE SIZE_MAX
/*
 * With LABEL_BOUND, the object is the value of a dynamic binding of that name. With LABEL_BINDINGS,
 * it is a table of such bindings, and so does not count as a holder of their values.
 */
#define LABEL_BOUND ((HEAP_LABEL_BOUND - 1) * HEAP_WORD)
#define LABEL_BINDINGS ((HEAP_LABEL_BINDINGS - 1) * HEAP_WORD)

typedef void root_taker(struct module_range range, void *data);

/* A language needs a name, is_in(), and either type_of() or read_header(). The rest may be null. */
struct language {
	const char *name;
	/* Whether a module is the language's library, or a program that is written in it. */
	bool (*is_in)(const struct target *target, const struct target_module *module);
	/* Whether the module is of a release whose objects can be read. It prepares the reader. */
	bool (*is_known)(struct reader *reader, const struct target_module *module);
	/* Classifies an exported function that allocates. Any other function has the name "". */
	int (*form_of)(const char *function);
	/* The language compiles code at run time, so code outside all modules belongs to it. */
	bool generates_code;
	/*
	 * Whether the module runs fibers in this way: its callback for other roots gives libgc the
	 * bottom of each running fiber's stack during a collection, and its start callback takes a
	 * lock that stops fibers from switching. Each fiber's outermost frame has a null return
	 * address, within the stack. It is asked about the module of the first callback.
	 */
	bool (*sets_stack_bottoms)(const struct target *target, const struct target_module *module);

	/*
	 * For a language in which one site makes many types. Returns a string that lasts as long as
	 * the target, or type_not_yet, or null if the object has no type.
	 */
	const char *(*type_of)(const struct heap_object *object);
	/*
	 * The same for a live object that is read from outside the process, where only its slot's
	 * size and kind are known. It returns type_not_yet only if the language allocates in
	 * batches.
	 */
	const char *(*type_in_slot)(const struct heap_object *object);
	/*
	 * Returns the address of the buffer in which an object with a type keeps its contents, or
	 * 0. It is needed where type_in_slot() could take such a buffer for an object.
	 */
	uintptr_t (*storage_of)(const struct heap_object *object);
	/* For a language in which each site makes one type. Adds one object to the header. */
	enum header_fit (*read_header)(struct header *header, const struct heap_object *object);
	/*
	 * Names fields or variables for a snapshot. It gets every live object of the normal kind,
	 * with all of its words and with the size that libgc has rounded up.
	 */
	void (*label)(const struct heap_object *object, labeler *put);
	/*
	 * Lists the memory that the module gives libgc as roots during each collection. A reader
	 * from outside the process needs this, because it sees no collection.
	 */
	void (*list_roots)(const struct target *target, const struct target_module *module,
	                   root_taker *take, void *data);

	/*
	 * For an interpreter; see frames.h. Returns the key of the walk's next frame, or one of
	 * FRAMES_*. It runs only within the process, on the thread that allocates.
	 */
	uintptr_t (*next_frame)(struct frame_walk *walk);
	/*
	 * A quicker way to the key of the user's innermost frame, which may be null. It gets the
	 * thread's words from `struct frame_walk`, and returns 0 if a walk is needed.
	 */
	uintptr_t (*site_key)(const struct reader *reader, uintptr_t *of_thread);
	/*
	 * A language whose next_frame() learns from allocations has this, and with --sample it sees
	 * those that are not sampled too. Returns false if next_frame() must see this one.
	 */
	bool (*passes_over)(const struct reader *reader, uintptr_t *of_thread);
	/* Fills in a zeroed place. A frame that gets neither a function nor a file is left out. */
	void (*describe_frame)(struct reader *reader, uintptr_t key, struct source_place *place);
};

extern const struct language objects_of_guile, objects_of_ecl, objects_of_nix, objects_of_crystal,
        objects_of_cxx;

enum { MOST_LANGUAGES = 16 };

/* Returns the language that a module belongs to, or null. */
const struct language *language_of_module(const struct target *target,
                                          const struct target_module *module);
/* Whether sets_stack_bottoms() holds for the module in any language. */
bool language_sets_stack_bottoms(const struct target *target, const struct target_module *module);

#endif
