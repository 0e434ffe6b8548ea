/*
 * All that the analysis knows about a language is in one `struct language`. To add a language,
 * write a file in this folder and list its structure in languages.h and languages.c. Any member but
 * `name` may be left out.
 */
#ifndef GCLIFE_LANGUAGE_H
#define GCLIFE_LANGUAGE_H

#include "lazy_regex.h"
#include "model/contents.h"
#include "model/location.h"
#include "model/model.h"

/* The faults for which gclife gives advice. languages.c has the advice that suits any language. */
enum cure {
	CURE_GROWTH,
	CURE_CHURN,
	CURE_LARGE_BLOCKS,
	CURE_FRAGMENTATION,
	CURE_SCANNED_DATA,
	/* A finalizer cycle of one object that points to itself, or of several objects. */
	CURE_SELF_POINTER,
	CURE_FINALIZER_CYCLE,
	/* A pointer where libgc does not look. These four follow "If the program uses it, ". */
	CURE_POINTER_IN_MALLOC,
	CURE_POINTER_IN_MAPPING,
	CURE_POINTER_IN_THREAD_LOCAL,
	CURE_POINTER_IN_ATOMIC,
	/* A number that looks like an address, in a variable, a pointer-free type or another type.
	 */
	CURE_NUMBER_IN_VARIABLE,
	CURE_NUMBER_IN_DATA,
	CURE_NUMBER_IN_FIELD,
	CURE_NATIVE_GROWTH,
	/* Objects that hold memory from malloc, or descriptors, until they are finalized. */
	CURE_FINALIZED_MEMORY,
	CURE_FINALIZED_DESCRIPTORS,
	CURE_UNRETURNED_MEMORY,
	/* Too many fibers or threads, and stacks that are large. */
	CURE_FIBERS,
	CURE_THREADS,
	CURE_LARGE_FRAMES,
	/* Roots without pointers. In the first, $ stands for the variable's name. */
	CURE_NUMBERS_IN_VARIABLE,
	CURE_NUMBERS_IN_MODULE,
	CURE_REGISTERED_ROOT,
	CURE_SPARSE_ROOT, /* a table for pointers that is nearly empty */
	/* Threads wait for libgc's lock, because of an object's size, a free or another call. */
	CURE_LOCK_FOR_SIZE,
	CURE_LOCK_FOR_FREE,
	CURE_LOCK_FOR_CALL,
	/* All collection is turned off, or only the automatic one. */
	CURE_DISABLED,
	CURE_NO_AUTOMATIC,
	CURES
};

/* What is known of a site whose code was not instrumented with a type and a line. */
struct site_clues {
	const struct site *site;
	const GArray *locations;   /* the innermost first, up to the user's or the first place */
	const char *header_symbol; /* the symbol that its objects' first word points to, or null */
	/* `site_type` sets this if it found no type, but the objects' first word is a type's id. */
	bool has_type_id;
};

/* The structures are not const, because their regular expressions are compiled on first use. */
struct language {
	const char *name;
	/* The language whose cures and setting call apply where this one has none. */
	struct language *base;

	/* How a process in this language is recognised. */
	const char *host;            /* the name that instrumented code gives its sites */
	const char *shared_library;  /* the start of the name of its interpreter's library */
	const char *executable_text; /* a text that its runtime puts in every executable */

	/* How a function in this language is recognised. */
	const char *source_suffix;
	const char
	        *generated_suffix; /* of the C that its compiler writes, whose lines are no use */
	const char *symbol_prefix; /* used only if there is no source file */

	/* Which code is the language's standard library, and which only hands out memory. */
	const char *library_top_file; /* a file in the top folder of the library's sources */
	struct lazy_regex library_sources, library_symbols;
	struct lazy_regex lineless_library_symbols; /* used only if there are no lines */
	struct lazy_regex package_sources; /* where its package manager puts others' code */
	struct lazy_regex allocator_symbols;
	/* The sources, or without lines the functions, that only start and switch threads and
	 * fibers. */
	struct lazy_regex scheduler;
	/* Replaces C's rule for allocator wrappers in this language's code. Both may be null. */
	bool (*is_allocator)(const char *symbol, const char *file);

	/*
	 * These four read symbols. Each returns a new string, or null if the symbol is not of this
	 * language. `whole_symbol` repairs a symbol that the linker cut short, given the function's
	 * name in the debug information. `symbol_source` is the source file that a symbol names.
	 */
	char *(*function_name)(const char *symbol);
	char *(*variable_name)(const char *symbol);
	char *(*whole_symbol)(const char *symbol, const char *function);
	char *(*symbol_source)(const char *symbol);

	/*
	 * These two return a new string with the type that frames show, or null. For a site that
	 * has only a type's id, `constructed_type` is tried on the other sites with that id.
	 */
	char *(*site_type)(struct site_clues *clues);
	char *(*constructed_type)(const GArray *locations);

	/*
	 * Appends the value at an address in the language's own notation, for `why --values`.
	 * `type` may be null if a piece begins at the address. It returns false, and appends
	 * nothing, if it does not know the layout.
	 */
	bool (*append_value)(struct example *example, const char *type, uint64_t address);

	/* The names of built-in types, such as strings and containers; and of plain numbers. */
	struct lazy_regex containers, numbers;
	/* The type of an object that has none of its own, if a line of this language made it. */
	const char *buffer_type;
	/* A type's name stands for the storage that the C structure of that name points to. */
	bool names_storage;
	/* If its compiler writes DWARF itself: the producer, and what goes before a field's name.
	 */
	const char *producer, *field_prefix;

	/*
	 * Source code that calls one of libgc's setters, where ($) stands for the argument and any
	 * other $ for the function; and where that code goes. Without it a program has only libgc's
	 * environment variables.
	 */
	const char *setting_call, *setting_place;
	const char *build_command; /* builds a program for tracing */
	bool has_other_collectors; /* a plain build does not use libgc */
	bool is_lazy;              /* it evaluates expressions only when their values are needed */
	const char *cures[CURES];
};

#endif
